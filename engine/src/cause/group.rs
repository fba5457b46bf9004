//! Puts examples together that share a key, directly or through others.

use std::collections::HashMap;

use super::fingerprint::Key;

/// Each example is given by its keys. Returns the groups, as rising indices, in the order of their first examples.
///
/// Which examples are together depends only on their keys, and one more example can only join groups. So it can be
/// filed by looking up its own keys, with the same result as if all were grouped again.
pub fn group(examples: &[Vec<Key>]) -> Vec<Vec<usize>> {
    let mut holders: HashMap<&Key, Vec<usize>> = HashMap::new();
    for (index, keys) in examples.iter().enumerate() {
        keys.iter().for_each(|key| holders.entry(key).or_default().push(index));
    }
    let (mut groups, mut is_placed) = (Vec::new(), vec![false; examples.len()]);
    for first in 0..examples.len() {
        let (mut members, mut waiting) = (Vec::new(), vec![first]);
        while let Some(index) = waiting.pop() {
            if !std::mem::replace(&mut is_placed[index], true) {
                members.push(index);
                waiting.extend(examples[index].iter().filter_map(|key| holders.remove(key)).flatten());
            }
        }
        if !members.is_empty() {
            members.sort_unstable();
            groups.push(members);
        }
    }
    groups
}
