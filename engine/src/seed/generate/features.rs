//! The kinds of construct that a program may use, and how often each is drawn.

use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

use super::omissions::Omissions;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ingredient {
    Arithmetic,
    Casts,
    Relations,
    Compound,
    Floats,
    Libm,
    Enums,
    Loops,
    Switch,
    Goto,
    Pointers,
    Bytes,
    Heap,
    Arrays,
    VariableArrays,
    Memory,
    Structs,
    Unions,
    BitFields,
    Calls,
    Recursion,
    FunctionPointers,
}

use Ingredient::*;

impl Ingredient {
    pub const ALL: [Self; 22] = [
        Arithmetic,
        Casts,
        Relations,
        Compound,
        Floats,
        Libm,
        Enums,
        Loops,
        Switch,
        Goto,
        Pointers,
        Bytes,
        Heap,
        Arrays,
        VariableArrays,
        Memory,
        Structs,
        Unions,
        BitFields,
        Calls,
        Recursion,
        FunctionPointers,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Arithmetic => "arithmetic",
            Casts => "casts",
            Relations => "relations",
            Compound => "compound assignment",
            Floats => "floats",
            Libm => "libm",
            Enums => "enums",
            Loops => "loops",
            Switch => "switch",
            Goto => "goto and scopes",
            Pointers => "pointers",
            Bytes => "byte access",
            Heap => "heap",
            Arrays => "arrays",
            VariableArrays => "variable-length arrays",
            Memory => "memory functions",
            Structs => "structs",
            Unions => "unions",
            BitFields => "bit-fields",
            Calls => "calls and globals",
            Recursion => "recursion",
            FunctionPointers => "function pointers",
        }
    }

    fn weight(self) -> u32 {
        match self {
            // With one of these, some analyzers get no witnesses for the whole program.
            Libm | Recursion | FunctionPointers => 1,
            Arithmetic | Casts | Relations | Pointers => 5,
            _ => 3,
        }
    }
}

/// Two to five features, but no more than there is fuel to use.
pub fn draw(rng: &mut ChaCha8Rng, fuel: u32, omitted: Omissions) -> Vec<Ingredient> {
    let count = rand::Rng::random_range(rng, 2..=5).min(fuel.max(1)) as usize;
    let mut features = Vec::new();
    while features.len() < count {
        let drawn = Ingredient::ALL.choose_weighted(rng, |feature| feature.weight()).ok();
        features.extend(drawn.copied().filter(|feature| !features.contains(feature) && !omitted.rules_out(*feature)));
    }
    features.sort();
    features
}
