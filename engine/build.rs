//! Builds the library that turns a compiler into a fork server. See `src/process/fork_server.rs`.

use std::path::PathBuf;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    const SOURCE: &str = "src/process/fork_server.c";
    println!("cargo::rerun-if-changed={SOURCE}");
    let library = PathBuf::from(std::env::var("OUT_DIR")?).join("fork_server.so");
    let mut compiler = cc::Build::new().debug(false).try_get_compiler()?.to_command();
    let status = compiler.args(["-shared", "-fPIC", SOURCE, "-ldl", "-o"]).arg(library).status()?;
    if status.success() { Ok(()) } else { Err(format!("cannot compile {SOURCE}: {status}").into()) }
}
