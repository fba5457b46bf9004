//! The templates, and how text gets into them. No template marks a value as safe.

use anyhow::Result;
use minijinja::syntax::SyntaxConfig;
use minijinja::{Environment, UndefinedBehavior, Value, escape_formatter};

use crate::report::escape::without_controls;

/// The library escapes HTML in every template whose name ends in `.html`.
const TEMPLATES: [(&str, &str); 4] = [
    ("base.html", include_str!("templates/base.html")),
    ("parts.html", include_str!("templates/parts.html")),
    ("index.html", include_str!("templates/index.html")),
    ("finding.html", include_str!("templates/finding.html")),
];

pub fn templates() -> Result<Environment<'static>> {
    let mut templates = Environment::new();
    templates.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
    templates.set_undefined_behavior(UndefinedBehavior::Strict);
    templates.set_formatter(|out, state, value| match value.as_str() {
        Some(text) if !value.is_safe() && text.contains(is_invisible) => {
            escape_formatter(out, state, &Value::from(visible(text)))
        }
        _ => escape_formatter(out, state, value),
    });
    templates.add_filter("counted", super::counted);
    templates.add_global("MARK", super::folder::MARK);
    for (name, source) in TEMPLATES {
        templates.add_template(name, source)?;
    }
    Ok(templates)
}

fn reorders_text(character: char) -> bool {
    matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn is_invisible(character: char) -> bool {
    character.is_control() || reorders_text(character)
}

/// A browser would drop control characters, and obey those that make a program read other than it runs.
fn visible(text: &str) -> String {
    let spelt = |character: char| match reorders_text(character) {
        true => character.escape_default().to_string(),
        false => character.to_string(),
    };
    without_controls(text).chars().map(spelt).collect()
}
