//! The integration tests. They drive the real program, and are one binary to keep the build short.

mod accuracy;
mod checks;
mod client;
mod commands;
mod faults;
mod freshness;
mod gate;
mod impact;
mod library;
mod limits;
mod meaning;
mod pictures;
mod planner;
mod protocol;
mod queries;
mod recovery;
mod scripts;
mod selection;
mod server;
mod setup;
mod shape;
mod sources;
mod support;
mod tools;
mod trees;
mod writing;
