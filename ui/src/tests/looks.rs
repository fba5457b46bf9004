//! What the screens look like. After a change, `INSTA_UPDATE=always cargo test` writes the snapshots anew.

use ratatui::style::Color;
use serde_json::json;

use super::fixture::{ESCAPES, Fixture, campaign, write, wrong_proof};

/// Each screen, and the keys that lead to it.
const SCREENS: [(&str, &str); 13] = [
    ("panes", "1"),
    ("zoomed_pane", "1z"),
    ("table", "1t"),
    ("form", "1n"),
    ("wrong_proof", "2"),
    ("contradiction", "2oG"),
    ("crash_zoomed", "2jz"),
    ("filter", "2f"),
    ("seeds", "3"),
    ("log", "4"),
    ("help", "?"),
    ("quit", "q"),
    ("search", "2/a"),
];
const BACK: &str = "\x1b\x1b\x1bg";

#[test]
fn every_screen_at_80_by_24() {
    for (name, keys) in SCREENS {
        insta::assert_snapshot!(format!("{name}_80x24"), Fixture::new(80, 24).press(keys).screen());
    }
}

#[test]
fn each_window_at_200_by_60() {
    for (name, keys) in [("panes", "1"), ("table", "1t"), ("contradiction", "2oG"), ("seeds", "3"), ("log", "4")] {
        insta::assert_snapshot!(format!("{name}_200x60"), Fixture::new(200, 60).press(keys).screen());
    }
}

#[test]
fn every_screen_is_drawn_at_any_size_and_says_when_that_is_too_small() {
    let mut fixture =
        Fixture::with(80, 24, |out| (0..30).for_each(|number| campaign(out, &format!("more-{number}"), json!({}))));
    for (_, keys) in SCREENS {
        fixture.press(keys);
        for (width, height) in
            [(0, 0), (1, 1), (3, 90), (79, 24), (80, 23), (81, 31), (101, 24), (179, 45), (300, 23), (80, 24)]
        {
            fixture.resize(width, height);
            let screen = fixture.screen();
            assert_eq!(screen.contains("1:campaigns"), width >= 80, "{screen}");
            assert_eq!(screen.contains("too small: 79x24"), width == 79);
        }
        fixture.press(BACK);
    }
}

#[test]
fn colours_are_the_few_that_read_on_any_background_and_no_color_removes_them_all() {
    let mut fixture = Fixture::new(120, 40);
    for (_, keys) in SCREENS {
        fixture.app.has_colour = true;
        let with = fixture.press(keys).buffer();
        assert!(with.content.iter().all(|cell| matches!(
            (cell.fg, cell.bg),
            (Color::Reset | Color::Red | Color::Green | Color::Magenta, Color::Reset) | (Color::Black, Color::Green)
        )));
        fixture.app.has_colour = false;
        assert!(fixture.buffer().content.iter().all(|cell| (cell.fg, cell.bg) == (Color::Reset, Color::Reset)));
        fixture.press(BACK);
    }
}

#[test]
fn escape_sequences_are_shown_as_text_wherever_they_come_from() {
    let hostile = |place: &str| format!("{place}{ESCAPES}");
    let mut fixture = Fixture::with(200, 60, |out| {
        let status = json!({"current_seed": hostile("seed"), "current_options": hostile("options"), "problem": hostile("problem")});
        campaign(out, &hostile("a"), status);
        wrong_proof(out, 2, &hostile("signature"), &format!("/* {} */\n@\n", hostile("code")));
        write(out, "bug_files/2/output.txt", &hostile("output"));
        write(
            out,
            "bug_files/2/triage.toml",
            &format!("format = 1\nlabel = 'new'\nnote = {}\n", json!(hostile("note"))),
        );
        let seeds = json!({"format": 1, "seeds": [{"path": hostile("path"), "remark": hostile("remark")}]});
        write(out, "campaigns/gcc/seeds.json", &seeds.to_string());
        write(out, "campaigns/gcc/log", &format!("2030-01-02T03:04:05Z  INFO {}\n", hostile("message")));
    });
    let mut all = String::new();
    for keys in SCREENS.map(|(_, keys)| keys).into_iter().chain(["1x", "2n", "3/"]) {
        all += &fixture.press(keys).screen();
        fixture.press(BACK);
    }
    assert!(!all.contains(['\x1b', '\x07', '\u{9b}', '\u{202e}']));
    for place in ["a", "seed", "options", "problem", "signature", "code", "output", "note", "path", "remark", "message"]
    {
        assert!(all.contains(&format!("{place}\\u{{1b}}[2J")), "{place}");
    }
}

#[test]
fn a_long_example_is_folded_and_opens_at_its_wrong_verdict() {
    let filler: String = (0..500).map(|number| format!("int v{number};\n")).collect();
    let mut fixture =
        Fixture::with(80, 24, |out| wrong_proof(out, 2, "not reduced yet", &format!("{filler}@\n{filler}")));
    fixture.press("2").shows("▶ 501+").shows("proved, but it fails").press("zg").shows("int v492;").lacks("int v491;");
}
