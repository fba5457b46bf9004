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

/// Adds a variable of a type, with an initialiser that is formatted as for `emit!`.
macro_rules! declare {
    ($builder:ident, $ty:expr, $($format:tt)*) => {{
        let value = format!($($format)*);
        $builder.declare($ty, &value)
    }};
}

mod aggregates;
mod arrays;
mod builder;
mod constants;
mod control;
mod edges;
mod effects;
mod expressions;
mod extensions;
mod features;
mod functions;
mod jumps;
mod layouts;
mod library;
mod lifetimes;
mod literals;
mod omissions;
mod pointers;
mod records;
mod scalars;
mod shapes;
#[cfg(test)]
mod tests;
mod topics;
mod types;
mod varargs;
mod wide;

use rand_chacha::ChaCha8Rng;

use builder::Builder;
pub use features::{Ingredient, draw as features};
pub use omissions::{Omission, Omissions};
pub use topics::{Topic, Topics};

/// A self-contained program of about `fuel` statements, where an idiom such as "allocate, check, free" counts as one
/// or two. Its features are those that [`features`] draws from the same `rng`, and any that those bring in.
pub fn program(rng: &mut ChaCha8Rng, fuel: u32, omitted: Omissions, topics: Topics) -> String {
    let features = features(rng, fuel, omitted, topics);
    let mut builder = Builder::new(rng, features, fuel, omitted, topics);
    builder.main_function();
    builder.finish()
}
