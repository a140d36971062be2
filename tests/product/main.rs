//! The product through its three interfaces: Rust, C and the command line.

mod auto;
mod c_interface;
mod cache;
mod command;
mod concepts;
mod contract;
mod crashes;
mod doctor;
mod evaluation;
mod formats;
mod import;
mod kinds;
mod lists;
mod model_files;
mod models;
mod old_files;
mod paths;
mod privacy;
mod programs;
mod report;
mod sharing;
mod site;
mod spellings;
mod training;
mod updates;
