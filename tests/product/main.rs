//! The product through its three interfaces: Rust, C and the command line.

mod c_interface;
mod cache;
mod command;
mod concepts;
mod import;
mod lists;
mod model_files;
mod site;
mod training;
