//! Writes random C programs to serve as seeds.
//!
//! Each program uses only a few features (swarm testing): they meet each other more often that way, and a feature
//! that one analyzer cannot handle spoils only some programs. Every program ends, and initialises all that it reads.
//! Signed overflow is made unlikely but not impossible, since a witness need only be clean up to a question.

/// Adds a line of C. A macro, so that the arguments may themselves use the builder.
macro_rules! emit {
    ($builder:ident, $($format:tt)*) => {{
        let text = format!($($format)*);
        $builder.line(&text);
    }};
}

mod arrays;
mod builder;
mod control;
mod expressions;
mod features;
mod functions;
mod omissions;
mod pointers;
mod records;
mod scalars;
#[cfg(test)]
mod tests;
mod types;

use rand_chacha::ChaCha8Rng;

use builder::Builder;
pub use omissions::{Omission, Omissions};

/// A self-contained program of about `fuel` statements, where an idiom such as "allocate, check, free" counts as one.
pub fn program(rng: &mut ChaCha8Rng, fuel: u32, omitted: Omissions) -> String {
    let features = features::draw(rng, fuel, omitted);
    let names: Vec<_> = features.iter().map(|feature| feature.name()).collect();
    let mut builder = Builder::new(rng, features, fuel, omitted);
    builder.main_function();
    format!("// Features: {}\n{}", names.join(", "), builder.finish())
}
