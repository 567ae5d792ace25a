//! Standard input and output.

use std::io::{self, ErrorKind, Read, Write};

use crate::error::{Error, Result};
use crate::source::decode;

pub fn standard_input() -> Result<String> {
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes).map_err(Error::io("read", "standard input".as_ref()))?;
    Ok(decode(&bytes))
}

/// A reader that stops early, as `head` does, is no error.
pub fn print(text: &str) -> Result<()> {
    let mut out = io::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.map_err(Error::io("write to", "standard output".as_ref())),
    }
}
