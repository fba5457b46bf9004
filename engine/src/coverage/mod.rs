//! Which basic blocks of an analyzer an exec reaches. `docs/coverage.md` says how.

mod breakpoints;
mod decode;
mod edge_map;
mod elf;
mod lcov;
mod map;
mod shared_file;
mod spectrum;
mod symbols;
mod tracer;

pub use breakpoints::files_loaded_by;
pub use edge_map::is_built_with_afl;
pub use lcov::lcov;
pub use map::{Block, BlockMap};
pub use spectrum::Spectrum;
pub use tracer::{Extent, Tracer};

#[cfg(test)]
mod tests;
