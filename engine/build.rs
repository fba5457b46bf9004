//! Builds the libraries that are preloaded into other programs: the fork server's, and the one that records coverage.

use std::path::{Path, PathBuf};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    for source in ["src/process/fork_server.c", "src/coverage/breakpoints.c"] {
        println!("cargo::rerun-if-changed={source}");
        let name = Path::new(source).with_extension("so");
        let library = PathBuf::from(std::env::var("OUT_DIR")?).join(name.file_name().ok_or("no file name")?);
        // `breakpoints.c` needs a tail call, which takes optimisation.
        let mut compiler = cc::Build::new().debug(false).opt_level(2).try_get_compiler()?.to_command();
        let status = compiler.args(["-shared", "-fPIC", source, "-ldl", "-o"]).arg(library).status()?;
        if !status.success() {
            return Err(format!("cannot compile {source}: {status}").into());
        }
    }
    Ok(())
}
