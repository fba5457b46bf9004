//! Spells a listing as the analyzer's own users would write it.

use std::collections::BTreeMap;

use bstr::ByteSlice;
use sherlock_config::Adapter;
use sherlock_config::adapter::{Idiom, IdiomaticAssertion};

use super::input::{Input, Lines, followed_lines};
use crate::c::library::lacking_headers;
use crate::c::{Outline, format, respell};
use crate::question::{Listing, QuestionText, Role};

/// With a question's index, it holds that one's place while the rest of the program is rewritten.
const PLACE: &str = "__sherlock_question_";

impl Input {
    /// `None` if the program has a meaning of its own for a word that the idiom needs.
    pub fn in_idiom(listing: &Listing, adapter: &Adapter, idiom: &Idiom, form: &IdiomaticAssertion) -> Option<Self> {
        let code = respelled_code(listing, idiom);
        let (mut body, mut assertions) = (String::new(), BTreeMap::new());
        // A blank line after a backslash ends a macro.
        let mut is_continued = false;
        let lines = code.lines().map(str::trim_end);
        let lines = lines.filter(|line| std::mem::replace(&mut is_continued, line.ends_with('\\')) || !line.is_empty());
        for (number, line) in lines.enumerate() {
            let Some((indentation, index)) = line.split_once(PLACE) else {
                body += &format!("{line}\n");
                continue;
            };
            let (_, id, QuestionText { role, condition }) =
                listing.questions.get(index.strip_suffix(';')?.parse::<usize>().ok()?)?;
            let statement = match role {
                Role::Assumption => filled(&idiom.assume, condition),
                Role::Assertion => {
                    assertions.insert(number, *id);
                    filled(&form.statement.replace("{number}", &assertions.len().to_string()), condition)
                }
            };
            body += &format!("{indentation}{statement}\n");
        }
        let outline = Outline::of(body.as_bytes());
        let (prelude, followed) =
            (prelude(&outline, adapter, idiom)?, followed_lines(body.as_bytes(), &outline, adapter));
        let lines = Lines { first: prelude.lines().count() + 1, assertions, followed };
        Some(Self { text: (prelude + &body).into(), lines })
    }
}

fn respelled_code(listing: &Listing, idiom: &Idiom) -> String {
    let mut indices = 0..;
    let code = listing.fill(&listing.code, |_, _| format!("{PLACE}{};", indices.next().unwrap_or_default()));
    let code = format::format(&code).unwrap_or(code);
    let code = respell::with_checks_as(&code, |condition| filled(&idiom.assume, condition), &idiom.stop);
    let code = respell::with_inputs_as(&code, |type_name| idiom.inputs.get(type_name));
    let code = respell::renamed(&code, |word| {
        let input = word.strip_prefix("__VERIFIER_nondet_").filter(|_| !idiom.verifier_names);
        let pin = word.strip_prefix("__sherlock_pin_");
        input.map(|type_name| format!("nondet_{type_name}")).or(pin.map(|number| format!("pinned_{number}")))
    });
    code.to_str_lossy().into_owned()
}

fn filled(template: &str, condition: &str) -> String {
    match template.strip_prefix("if (!({condition})) ") {
        Some(consequence) if condition == "0" => consequence.to_owned(),
        _ => template.replace("{condition}", &respell::as_truth_value(condition)),
    }
}

fn prelude(outline: &Outline, adapter: &Adapter, idiom: &Idiom) -> Option<String> {
    let headers = if adapter.syntax.needs_headers { lacking_headers(outline) } else { Vec::new() };
    let mut lines = Vec::from_iter(headers.iter().map(|header| format!("#include <{header}>\n")));
    for (key, declaration) in &idiom.declarations {
        let is_meant = |word: &&str| *word == key || key.ends_with('_') && word.starts_with(key);
        let Some(word) = outline.tokens.iter().map(|token| token.text()).find(is_meant) else { continue };
        if outline.defines(word) {
            return None;
        }
        lines.push(format!("{declaration}\n"));
    }
    // The system's headers come first, and declarations last.
    lines.sort_by_key(|line| (!line.starts_with("#include <"), !line.starts_with('#'), line.clone()));
    lines.dedup();
    Some(lines.concat())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::native::pin;

    const CODE: &str = "int __VERIFIER_nondet_int(void);\nint main(void) {\n  int a = __VERIFIER_nondet_int();\n\n  \
                        @assume a > 0@\n  @a != 3@\n}\n";

    fn spelled(name: &str, listing: &Listing) -> Option<Input> {
        let adapter = Adapter::find(name).unwrap();
        let idiom = adapter.idiom.as_ref().unwrap();
        Input::in_idiom(listing, &adapter, idiom, &idiom.assertions[0])
    }

    #[test]
    fn eva_gets_its_built_ins_with_their_headers() {
        let input = spelled("eva", &Listing::marked(CODE)).unwrap();
        assert_eq!(
            input.text,
            "#include <limits.h>\n#include <stdlib.h>\n#include \"__fc_builtin.h\"\nint main(void) {\n  \
             int a = Frama_C_interval(INT_MIN, INT_MAX);\n  if (!(a > 0)) abort();\n  Frama_C_show_each_1(a != 3);\n}\n"
        );
        assert_eq!(input.lines.number_of(1), Some(7));
    }

    #[test]
    fn a_pinned_input_has_none_of_our_names() {
        let input = spelled("cbmc", &pin::closed(&Listing::marked(CODE), &[vec!["2".into()]])).unwrap();
        let text = input.text.to_string();
        assert!(text.contains("pinned_0(nondet_int())") && text.contains("  __CPROVER_assume(value >= only);\n"));
        assert!(!text.contains("sherlock") && !text.contains("VERIFIER"), "{text}");
        assert_eq!(text.lines().nth(input.lines.number_of(1).unwrap() - 1), Some("  assert(a != 3);"));
    }

    #[test]
    fn a_program_with_an_assert_of_its_own_cannot_use_the_librarys() {
        assert!(spelled("cbmc", &Listing::marked(&format!("void assert(int a) {{}}\n{CODE}"))).is_none());
    }
}
