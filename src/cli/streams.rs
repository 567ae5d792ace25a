//! Standard input and output.

use std::io::{self, ErrorKind, Read, Write};

use crate::error::{Error, Result};
use crate::search::MAX_REQUEST_BYTES;
use crate::source::decode;

pub fn standard_input() -> Result<String> {
    text_of(io::stdin())
}

/// The words of a command, or for `-` standard input.
pub fn request(words: &[String]) -> Result<String> {
    if words != ["-"] {
        return Ok(words.join(" "));
    }
    // This is enough to pass the limit in any encoding, and an endless input ends.
    let text = text_of(io::stdin().take(2 * MAX_REQUEST_BYTES as u64 + 4))?;
    if text.trim().is_empty() {
        return Err(Error::Argument("standard input is empty".to_owned()));
    }
    Ok(text)
}

fn text_of(mut input: impl Read) -> Result<String> {
    let mut bytes = Vec::new();
    input.read_to_end(&mut bytes).map_err(Error::io("read", "standard input".as_ref()))?;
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
