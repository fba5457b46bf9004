use super::*;
use crate::seed::generate::{self, Omissions};
use crate::testing::rng;

fn focus(names: &[&str]) -> Focus {
    Focus::of(&Vec::from_iter(names.iter().map(|name| name.to_string())), &[]).unwrap()
}

#[test]
fn a_file_has_its_constructs_and_the_functions_that_it_calls() {
    let text = b"long double unused(void); void *calloc(); struct s { int a; } g = {1};
        int f(struct s v) { v.a ^= __builtin_clzll(floorf(1)); return calloc(1, 1) ?: __builtin_strlen(0); }";
    let mut topics = marks::topics_in(text).unwrap();
    topics.retain(|topic| !topic.feature().is_commonplace());
    assert_eq!(
        listed(topics),
        "compound-assignment, global-aggregates, struct-values, short-conditionals, builtin-forms, strlen, calloc, floor, clz"
    );
}

#[test]
fn each_topic_is_found_in_programs_that_are_about_it() {
    for topic in Topic::all() {
        assert_eq!(Topic::named(topic.name()), Some(topic));
        let is_found = |number| {
            let text = generate::program(&mut rng(number), 4, Omissions::default(), [topic].into_iter().collect());
            marks::topics_in(text.as_bytes()).unwrap().into_iter().any(|found| focus(&[topic.name()]).covers(found))
        };
        let tries = if matches!(topic, Topic::Function(..)) { 1 } else { 6 };
        assert!((0..tries).any(is_found), "{topic:?}");
    }
}

#[test]
fn most_programs_are_about_the_focus_and_their_own_topics_make_them_again() {
    let whole = focus(&["strtol", "unions", "cleanup"]);
    let topics = Vec::from_iter((0..200).map(|number| whole.topics_of_program(number)));
    assert!((140..180).contains(&topics.iter().filter(|topics| **topics != Topics::default()).count()));
    assert_eq!(BTreeSet::from_iter(topics.iter().flat_map(|topics| topics.iter())), whole.topics);
    for (number, topics) in (0..).zip(topics) {
        assert_eq!(focus(&Vec::from_iter(topics.iter().map(Topic::name))).topics_of_program(number), topics);
    }
}

#[test]
fn the_names_around_a_focus_are_those_of_its_statements_and_what_is_made_from_them() {
    let text = b"struct s { int m; } __attribute__((packed));
        int f(int n, ...) { __builtin_va_list l; __builtin_va_start(l, n); return 0; }
        int main(void) { int a = 1, b = 2; int c = abs(a); int d = c + b; struct s e; int g = f(b); }";
    for (name, names) in [("abs", "a abs c d"), ("packed-structs", "e s"), ("labs", "")] {
        let found = marks::names_around(text, |topic| focus(&[name]).covers(topic)).unwrap();
        assert_eq!(Vec::from_iter(found).join(" "), names);
    }
    assert!(marks::names_around(text, |topic| focus(&["varargs"]).covers(topic)).unwrap().contains("g"));
}
