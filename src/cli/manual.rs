//! What is derived from the definition of the commands: help, man pages and completions.

use std::fs;
use std::path::Path;

use clap::CommandFactory;
use clap_complete::Shell;

use super::args::Cli;
use super::streams::print;
use crate::error::{Error, Result};
use crate::source::decode;

/// That of one command, or else of the program.
pub fn help(command: Option<&str>) -> Result<()> {
    let mut cli = Cli::command();
    cli.build();
    let help = match command.and_then(|name| cli.find_subcommand_mut(name)) {
        Some(command) => command.render_help(),
        None => cli.render_help(),
    };
    print(&help.to_string())
}

pub fn completions(shell: Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), env!("CARGO_PKG_NAME"), &mut script);
    print(&decode(&script))
}

/// Writes those of all commands to a folder, or else prints the program's.
pub fn man_pages(folder: Option<&Path>) -> Result<()> {
    if let Some(folder) = folder {
        return fs::create_dir_all(folder)
            .and_then(|()| clap_mangen::generate_to(Cli::command(), folder))
            .map_err(Error::io("write to", folder));
    }
    let mut page = Vec::new();
    let rendered = clap_mangen::Man::new(Cli::command()).render(&mut page);
    rendered.map_err(Error::io("write to", "standard output".as_ref()))?;
    print(&decode(&page))
}
