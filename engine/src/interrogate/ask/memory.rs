//! Remembers which assertions have been asked, so that an exec is seldom spent on the same ones again.

use std::collections::HashSet;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, Mutex, PoisonError};

use fnv::FnvHasher;

/// Some 2 MB. When it is full it begins anew, which also gives the plainest questions another turn.
const CAPACITY: usize = 200_000;

/// Its clones share what they remember.
#[derive(Clone, Debug, Default)]
pub struct Memory {
    digests: Arc<Mutex<HashSet<u64>>>,
    scope: u64,
}

impl Memory {
    /// The part of it that is about one seed, or one set of options.
    pub fn about(&self, scope: impl Hash) -> Self {
        Self { digests: self.digests.clone(), scope: self.digest(scope) }
    }

    /// Returns whether the question is new.
    pub(super) fn note(&self, question: impl Hash) -> bool {
        let mut digests = self.digests.lock().unwrap_or_else(PoisonError::into_inner);
        if digests.len() == CAPACITY {
            digests.clear();
        }
        digests.insert(self.digest(question))
    }

    fn digest(&self, value: impl Hash) -> u64 {
        let mut hasher = FnvHasher::default();
        (self.scope, value).hash(&mut hasher);
        hasher.finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_question_is_new_once_in_each_scope_until_the_memory_is_full() {
        let memory = Memory::default();
        let is_new = |seed: &str| memory.about(seed).note("x < 3");
        assert_eq!([is_new("a.c"), is_new("a.c"), is_new("b.c")], [true, false, true]);
        (0..CAPACITY).for_each(|number| assert!(memory.note(number)));
        assert!(is_new("a.c"));
    }
}
