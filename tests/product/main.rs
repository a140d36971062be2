//! The product through its three interfaces: Rust, C and the command line.

mod auto;
mod c_interface;
mod cache;
mod command;
mod concepts;
mod evaluation;
mod import;
mod lists;
mod model_files;
mod paths;
mod site;
mod training;
