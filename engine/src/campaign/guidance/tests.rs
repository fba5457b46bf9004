use super::corpus::{Corpus, Entry, LONGEST_PROGRAM, MOST_PROGRAMS};
use super::*;
use crate::testing::rng;

fn entry(text: &str, discoveries: u32) -> Entry {
    Entry::new(Program::new(text.into(), Vec::new()).into(), discoveries, Prospect::Unvisited)
}

fn owners(corpus: &Corpus) -> Vec<(String, Vec<Block>)> {
    let mut owners =
        Vec::from_iter(corpus.listed().into_iter().map(|(it, blocks)| (it.program.text.to_string(), blocks)));
    owners.sort();
    owners
}

#[test]
fn a_program_stays_only_while_it_is_the_smallest_for_some_block() {
    let mut corpus = Corpus::default();
    assert!(corpus.offer(entry("long", 3), &[1, 2, 3]) && corpus.offer(entry("longer", 1), &[3, 4]));
    assert!(!corpus.offer(entry("longest", 0), &[1, 4]));
    assert_eq!(owners(&corpus), [("long".into(), vec![1, 2, 3]), ("longer".into(), vec![4])]);
    assert!(corpus.offer(entry("ab", 1), &[2, 4, 5]));
    assert_eq!(owners(&corpus), [("ab".into(), vec![2, 4, 5]), ("long".into(), vec![1, 3])]);
}

#[test]
fn one_text_under_other_options_is_another_program() {
    let with =
        |options: &[&str]| Program::new("int x;".into(), vec![options.iter().map(|it| it.to_string()).collect()]);
    assert_ne!(with(&["-a", "b"]).key, with(&["-ab"]).key);
}

#[test]
fn the_corpus_is_bounded_and_keeps_those_with_most_blocks() {
    let mut corpus = Corpus::default();
    assert!(!corpus.offer(entry(&"x".repeat(LONGEST_PROGRAM + 1), 1), &[0]));
    corpus.offer(entry("rich", 2), &[0, 1]);
    for block in 2..MOST_PROGRAMS as Block + 50 {
        assert!(corpus.offer(entry(&format!("program {block}"), 1), &[block]));
    }
    assert_eq!(corpus.len(), MOST_PROGRAMS);
    assert!(owners(&corpus).contains(&("rich".into(), vec![0, 1])));
}

#[test]
fn each_program_that_can_have_witnesses_is_visited_once_and_the_boldest_first() {
    let mut corpus = Corpus::default();
    corpus.offer(entry("meek", 1), &[1]);
    corpus.offer(entry("bold", 9), &[2]);
    corpus.offer(Entry::new(entry("wild", 0).program, 99, Prospect::NoWitnesses), &[3]);
    let visited = std::iter::from_fn(|| Some(corpus.take_unvisited()?.text.to_string()));
    assert_eq!(Vec::from_iter(visited), ["bold", "meek"]);
}

#[test]
fn a_parent_whose_mutants_get_further_is_drawn_more_often() {
    let (mut corpus, mut rng) = (Corpus::default(), rng(1));
    corpus.offer(entry("fertile", 1), &[1]);
    corpus.offer(entry("sterile", 1), &[2]);
    let mut fertile = 0;
    for _ in 0..200 {
        let parent = corpus.draw_parent(&mut rng).unwrap();
        if parent.text == "fertile" {
            fertile += 1;
            corpus.note_fruitful_mutant(parent.key);
        }
    }
    assert!((150..200).contains(&fertile), "{fertile}");
}

#[test]
fn what_reaches_new_blocks_is_drawn_most_what_is_untried_next_and_nothing_never() {
    let (mut harvest, mut rng) = (Harvest::default(), rng(1));
    for _ in 0..50 {
        ["rich", "poor", "barren", "dry"].into_iter().for_each(|choice| harvest.note_use(choice));
        harvest.note_gain("rich", 20);
    }
    let choices = ["rich", "untried", "poor", "barren", "dry"];
    let drawn = Vec::from_iter((0..2000).map(|_| harvest.draw(&choices, &mut rng).unwrap()));
    let [rich, untried, poor, ..] = choices.map(|choice| drawn.iter().filter(|it| **it == choice).count());
    assert!(rich > untried && untried > 3 * poor && poor > 20, "{rich} {untried} {poor}");
}
