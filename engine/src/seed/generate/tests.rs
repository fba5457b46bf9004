use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::features::Ingredient;
use super::{Omission, Omissions, program};

fn programs(count: u64, fuel: u32) -> Vec<String> {
    (0..count).map(|seed| program(&mut ChaCha8Rng::seed_from_u64(seed), fuel, Omissions::default())).collect()
}

fn names(text: &str, feature: Ingredient) -> bool {
    let header = text.lines().next().unwrap().strip_prefix("// Features: ").unwrap();
    header.split(", ").any(|name| name == feature.name())
}

#[test]
fn the_random_seed_decides_the_program() {
    let texts = programs(20, 14);
    assert_eq!(texts, programs(20, 14));
    assert!(texts.windows(2).all(|pair| pair[0] != pair[1]));
}

#[test]
fn size_grows_with_fuel() {
    let sizes = [1, 14, 60, 500].map(|fuel| programs(10, fuel).concat().lines().count());
    assert!(sizes.windows(2).all(|pair| 2 * pair[0] < pair[1]), "{sizes:?}");
}

#[test]
fn each_feature_occurs_in_some_programs_but_not_most() {
    let texts = programs(300, 14);
    for feature in Ingredient::ALL {
        let count = texts.iter().filter(|text| names(text, feature)).count();
        assert!((1..150).contains(&count), "{feature:?} occurs {count} times");
    }
}

#[test]
fn a_construct_occurs_exactly_when_its_feature_is_named() {
    let marks = [
        (Ingredient::Switch, "switch ("),
        (Ingredient::Heap, "malloc("),
        (Ingredient::Unions, "union "),
        (Ingredient::Enums, "enum "),
        (Ingredient::Recursion, "descend"),
        (Ingredient::FunctionPointers, "(*action"),
        (Ingredient::VariableArrays, "sizeof(row"),
    ];
    for text in [programs(100, 1), programs(200, 14)].concat() {
        for (feature, mark) in marks {
            assert_eq!(names(&text, feature), text.contains(mark), "{feature:?} in\n{text}");
        }
    }
}

#[test]
fn programs_are_self_contained_and_read_few_inputs() {
    for text in programs(200, 14) {
        assert!(!text.contains('#') && text.contains("int main(void) {"), "{text}");
        assert_eq!(text.matches('{').count(), text.matches('}').count(), "{text}");
        assert!((1..=4).contains(&text.matches("= __VERIFIER_nondet_").count()), "{text}");
    }
}

#[test]
fn what_is_omitted_is_rare_or_gone() {
    let with = |mark: &str, omitted: Omissions| {
        let texts = (0..200).map(|seed| program(&mut ChaCha8Rng::seed_from_u64(seed), 14, omitted));
        texts.filter(|text| text.contains(mark)).count()
    };
    for (omission, mark) in
        [(Omission::Unions, "union"), (Omission::Logic, "||"), (Omission::Conversions, "nondet_ulong")]
    {
        assert!(with(mark, Omissions::default()) > 10 && with(mark, [omission].into_iter().collect()) == 0, "{mark}");
    }
    assert_eq!(with("int main(void)", Omissions::all()), 200);
}
