//! What the form for a new campaign offers, and what it passes to `sherlock run`.

use crossterm::event::{Event, KeyCode};
use serde_json::json;
use sherlock_engine::Status;

use crate::campaigns::Form;

fn form(like: Option<&Status>) -> Form {
    Form::new(like, ["clang", "gcc", "gcc@16.2.0"].map(String::from).to_vec())
}

fn finished() -> Status {
    let status =
        json!({"name": "nightly", "analyzer": "gcc", "adapter": "gcc", "bin": "/build/gcc", "state": "finished"});
    serde_json::from_value(status).unwrap()
}

/// `>` stands for the right arrow and `$` for End.
fn arguments_after(mut form: Form, keys: &str) -> String {
    for key in keys.chars() {
        let code = match key {
            '\t' => KeyCode::Tab,
            '>' => KeyCode::Right,
            '$' => KeyCode::End,
            other => KeyCode::Char(other),
        };
        form.take(&Event::Key(code.into()));
    }
    let arguments = form.arguments().join(" ".as_ref()).into_string().unwrap();
    arguments.strip_prefix("run --quiet --continue --config=/dev/null ").unwrap().to_owned()
}

#[test]
fn typing_replaces_an_offer_and_after_another_key_adds_to_it() {
    assert_eq!(arguments_after(form(None), ""), "--analyzer=clang --jobs=1");
    assert_eq!(arguments_after(form(None), "eva\t\t\t\t\t4"), "--analyzer=eva --jobs=4");
    assert_eq!(arguments_after(form(None), ">eva"), "--analyzer=eva --jobs=1");
    assert_eq!(arguments_after(form(None), "$@21"), "--analyzer=clang@21 --jobs=1");
}

#[test]
fn the_selected_campaigns_binary_is_offered_until_another_analyzer_is_chosen() {
    let like = || form(Some(&finished()));
    assert_eq!(arguments_after(like(), ""), "--analyzer=gcc --bin=/build/gcc --jobs=1 --name=nightly");
    assert_eq!(arguments_after(like(), ">"), "--analyzer=gcc@16.2.0 --jobs=1");
    assert_eq!(arguments_after(like(), "eva"), "--analyzer=eva --jobs=1");
}

#[test]
fn a_baseline_and_a_focus_are_passed_on() {
    assert_eq!(
        arguments_after(form(None), "\t\t\t\t\t\t\tclang@21\tunion,memset"),
        "--analyzer=clang --jobs=1 --baseline=clang@21 --focus=union,memset"
    );
}
