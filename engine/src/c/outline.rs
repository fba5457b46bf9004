//! What a program defines and uses, read from its tokens so that macros and headers count too.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

use sherlock_config::adapter::Feature;

use super::lexer::{self, Class, Token};

/// In a declaration, these are followed by `(` and name no function.
const TAKE_OPERANDS: [&str; 6] = ["__attribute__", "typeof", "__typeof", "__typeof__", "_Alignas", "_Atomic"];

pub struct Outline<'a> {
    pub tokens: Vec<Token<'a>>,
    /// Functions and macros, with their bodies as ranges of `tokens`.
    definitions: Vec<Definition<'a>>,
}

struct Definition<'a> {
    name: &'a str,
    /// The index of the name's token.
    named_at: usize,
    /// The index of its first token, or of a directive before that.
    start: usize,
    body: Range<usize>,
    is_macro: bool,
    is_variadic: bool,
}

impl<'a> Outline<'a> {
    pub fn of(text: &'a [u8]) -> Self {
        let tokens = lexer::tokens(text);
        let mut definitions = Vec::new();
        let (mut depth, mut header_start) = (0, 0);
        for (index, token) in tokens.iter().enumerate() {
            if token.directive == Some(token.start) {
                definitions.extend(macro_at(&tokens, index));
            }
            if token.directive.is_some() {
                continue;
            }
            if depth == 0 && token.is("{") {
                definitions.extend(function_at(&tokens, header_start, index));
            }
            depth = (depth + token.nesting()).max(0);
            // Old-style parameter declarations end in `;` too, and belong to the header.
            let ends_item = token.is("}") || token.is(";") && !has_old_style_header(&tokens[header_start..index]);
            if depth == 0 && ends_item {
                header_start = index + 1;
            }
        }
        Self { tokens, definitions }
    }

    pub fn defines(&self, name: &str) -> bool {
        self.definitions.iter().any(|definition| definition.name == name)
    }

    pub fn mentions(&self, word: &str) -> bool {
        self.tokens.iter().any(|token| token.is(word))
    }

    /// The bytes of `main`'s body.
    pub fn main(&self) -> Option<Range<usize>> {
        let main = self.functions().find(|function| function.name == "main")?;
        Some(self.bytes_of(main))
    }

    /// The bytes of each function's body.
    pub fn function_bodies(&self) -> Vec<Range<usize>> {
        self.functions().map(|function| self.bytes_of(function)).collect()
    }

    /// The name of each function, the tokens before its body, and those of the body.
    pub fn function_parts(&self) -> Vec<(&'a str, &[Token<'a>], &[Token<'a>])> {
        let parts = self.functions().map(|function| {
            let head = &self.tokens[function.start..function.body.start];
            let directives = head.iter().take_while(|token| token.directive.is_some()).count();
            (function.name, &head[directives..], &self.tokens[function.body.clone()])
        });
        parts.collect()
    }

    fn bytes_of(&self, function: &Definition) -> Range<usize> {
        self.tokens[function.body.start].start..self.tokens[function.body.end - 1].end()
    }

    /// The tokens between the parentheses of a function's definition.
    pub fn parameters_of(&self, name: &str) -> Option<&[Token<'a>]> {
        let named_at = self.functions().find(|function| function.name == name)?.named_at;
        let open = start_of_parameters(&self.tokens, named_at);
        Some(&self.tokens[open + 1..lexer::closing(&self.tokens, open)?])
    }

    /// The functions that no other one calls, each with its offset. Of those that only call each other, the last.
    pub fn uncalled_functions(&self) -> Vec<(&'a str, usize)> {
        let mut callees: HashMap<&str, HashSet<&str>> = HashMap::new();
        for definition in &self.definitions {
            let calls = self.tokens[definition.body.clone()].windows(2).filter(|pair| pair[1].is("("));
            let names = calls.map(|pair| pair[0].text()).filter(|name| *name != definition.name);
            callees.entry(definition.name).or_default().extend(names);
        }
        let called: HashSet<&str> = callees.values().flatten().copied().collect();
        let (inner, outer): (Vec<_>, Vec<_>) = self.functions().partition(|function| called.contains(function.name));
        let (mut reached, mut entries) = (HashSet::new(), Vec::new());
        for function in outer.into_iter().chain(inner.into_iter().rev()) {
            entries.extend((!reached.contains(function.name)).then_some(function));
            let mut stack = vec![function.name];
            while let Some(name) = stack.pop() {
                stack.extend(callees.get(name).filter(|_| reached.insert(name)).into_iter().flatten());
            }
        }
        entries.into_iter().map(|function| (function.name, self.tokens[function.named_at].start)).collect()
    }

    /// The offset of each definition that starts with the function's name, as before C99.
    pub fn untyped_functions(&self) -> Vec<usize> {
        let is_untyped = |function: &&Definition| {
            let before = (0..function.named_at).rfind(|&index| self.tokens[index].directive.is_none());
            // A `}` may also close the struct that it returns.
            let ends_function = |index: usize| self.functions().any(|other| other.body.end == index + 1);
            before.is_none_or(|index| [";", "static"].contains(&self.tokens[index].text()) || ends_function(index))
        };
        self.functions().filter(is_untyped).map(|function| self.tokens[function.named_at].start).collect()
    }

    pub fn includes_headers(&self) -> bool {
        lexer::directives(&self.tokens).any(|words| words[0].is("include"))
    }

    pub fn repeats(&self) -> bool {
        ["for", "while", "goto"].iter().any(|word| self.mentions(word)) || self.is_recursive()
    }

    /// Whether the word at `index`, which a `(` follows, is declared there rather than called.
    pub fn is_declared_at(&self, index: usize) -> bool {
        let token = &self.tokens[index];
        let before = self.tokens[..index].last().filter(|before| before.directive == token.directive);
        let is_name_of_macro = index >= 2 && self.tokens[index - 2].is("define");
        match before {
            _ if is_name_of_macro => false,
            Some(word) if word.class == Class::Word => !["return", "else", "do", "sizeof"].contains(&word.text()),
            _ => !self.is_in_a_body(index),
        }
    }

    fn is_in_a_body(&self, index: usize) -> bool {
        self.definitions.iter().any(|definition| definition.body.contains(&index))
    }

    pub fn features(&self) -> BTreeSet<Feature> {
        let long_double = self.tokens.windows(2).any(|pair| {
            let is_literal = matches!(lexer::constant(&pair[0]), Some(lexer::Constant::Float(_)));
            pair[0].is("long") && pair[1].is("double") || is_literal && pair[0].text().ends_with(['l', 'L'])
        });
        let features = [
            (Feature::Recursion, self.is_recursive()),
            (Feature::FunctionPointers, self.takes_function_addresses()),
            (Feature::VariadicFunctions, self.functions().any(|f| f.is_variadic)),
            (Feature::LongDouble, long_double),
        ];
        features.into_iter().filter_map(|(feature, present)| present.then_some(feature)).collect()
    }

    fn functions(&self) -> impl Iterator<Item = &Definition<'a>> {
        self.definitions.iter().filter(|definition| !definition.is_macro)
    }

    fn takes_function_addresses(&self) -> bool {
        let names: HashSet<_> = self.functions().map(|function| function.name).collect();
        let is_attribute = |index: &usize| self.tokens[*index].text().starts_with("__attribute");
        let attributes = (0..self.tokens.len()).filter(is_attribute);
        let attributes = Vec::from_iter(attributes.filter_map(|at| Some(at..lexer::closing(&self.tokens, at + 1)?)));
        self.tokens.windows(2).enumerate().any(|(index, pair)| {
            let is_applied = pair[1].is("(") || is_parenthesized_name(&self.tokens, index) && !self.is_in_a_body(index);
            let is_an_address = pair[0].class == Class::Word && !is_applied && names.contains(pair[0].text());
            // `cleanup` names a function, and makes no pointer to it.
            is_an_address && !attributes.iter().any(|attribute| attribute.contains(&index))
        })
    }

    /// Peels off the definitions that use no other; what cannot be peeled lies on a cycle.
    fn is_recursive(&self) -> bool {
        let mut uses: HashMap<&str, HashSet<&str>> =
            self.definitions.iter().map(|d| (d.name, HashSet::new())).collect();
        for definition in &self.definitions {
            let words = self.tokens[definition.body.clone()].iter().map(Token::text);
            // A macro that names itself is not expanded again.
            let used =
                words.filter(|word| uses.contains_key(word) && !(definition.is_macro && *word == definition.name));
            let used: Vec<_> = used.collect();
            uses.entry(definition.name).or_default().extend(used);
        }
        loop {
            let leaves = uses.iter().filter(|(_, used)| used.iter().all(|name| !uses.contains_key(name)));
            let leaves: HashSet<&str> = leaves.map(|(name, _)| *name).collect();
            if leaves.is_empty() {
                return !uses.is_empty();
            }
            uses.retain(|name, _| !leaves.contains(name));
        }
    }
}

fn macro_at<'a>(tokens: &[Token<'a>], hash: usize) -> Option<Definition<'a>> {
    let length = tokens[hash..].iter().take_while(|t| t.directive == tokens[hash].directive).count();
    (length >= 3 && tokens[hash + 1].is("define")).then(|| Definition {
        name: tokens[hash + 2].text(),
        named_at: hash + 2,
        start: hash,
        body: hash + 3..hash + length,
        is_macro: true,
        is_variadic: false,
    })
}

fn function_at<'a>(tokens: &[Token<'a>], start: usize, brace: usize) -> Option<Definition<'a>> {
    let header = &tokens[start..brace];
    let is_initializer = header.iter().any(|token| token.directive.is_none() && token.is("="));
    let name = name_index(header).filter(|_| !is_initializer)?;
    Some(Definition {
        name: header[name].text(),
        named_at: start + name,
        start,
        body: brace..lexer::closing(tokens, brace)? + 1,
        is_macro: false,
        is_variadic: header[name..].iter().any(|token| token.is("...")),
    })
}

/// The first word that a parameter list follows.
fn name_index(header: &[Token]) -> Option<usize> {
    let mut index = 0;
    while let [word, open, next, ..] = &header[index..] {
        if open.is("(") && TAKE_OPERANDS.contains(&word.text()) {
            index = lexer::closing(header, index + 1)?;
        } else if is_parenthesized_name(header, index + 2) {
            return Some(index + 2);
        } else if word.class == Class::Word && word.directive.is_none() && open.is("(") && !next.is("*") {
            return Some(index);
        }
        index += 1;
    }
    None
}

/// As `f` is in `int (f)(int a)`, which keeps a macro of that name from being expanded.
fn is_parenthesized_name(tokens: &[Token], index: usize) -> bool {
    let Some([open, name, close, parameters, ..]) = index.checked_sub(1).and_then(|start| tokens.get(start..)) else {
        return false;
    };
    let is_a_name = name.class == Class::Word && name.directive.is_none();
    open.is("(") && is_a_name && close.is(")") && parameters.is("(")
}

/// The index of the `(` that starts the parameters of the function named at `name`.
fn start_of_parameters(tokens: &[Token], name: usize) -> usize {
    if is_parenthesized_name(tokens, name) { name + 2 } else { name + 1 }
}

/// Whether `item` starts as `f(a, b) int a` does.
fn has_old_style_header(item: &[Token]) -> bool {
    let Some(open) = name_index(item).map(|name| start_of_parameters(item, name)) else { return false };
    let Some(close) = lexer::closing(item, open) else { return false };
    let (names, rest) = (&item[open + 1..close], &item[close + 1..]);
    // A macro for an attribute looks much the same, but its arguments are not declared after it.
    let is_parameter = |word: &Token| word.class == Class::Word && names.iter().any(|name| name.bytes == word.bytes);
    rest.first().is_some_and(|word| word.class == Class::Word && !word.text().starts_with("__"))
        && rest.iter().any(is_parameter)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn features(text: &str) -> Vec<Feature> {
        Outline::of(text.as_bytes()).features().into_iter().collect()
    }

    #[test]
    fn recursion_is_seen_through_other_functions_and_macros() {
        assert_eq!(features("#define G g()\nvoid g(); void f() { G; } void g() { f(); }"), [Feature::Recursion]);
        assert_eq!(features("#define f(x) f(x)\nint g(int); int h() { return g(1); } int g(int x) { return x; }"), []);
    }

    #[test]
    fn other_features_are_seen() {
        assert_eq!(features("void f(void) {} void (*p)(void) = f;"), [Feature::FunctionPointers]);
        assert_eq!(features("int printf(char *, ...); int f(int n, ...) { return n; }"), [Feature::VariadicFunctions]);
        assert_eq!(features("void f(int *p) {} void g(void) { int a __attribute__((cleanup(f))); }"), []);
        assert_eq!(features("void f(void) {} void g(void) { cleanup(f); }"), [Feature::FunctionPointers]);
        assert_eq!(features("double d = 1.5L;"), [Feature::LongDouble]);
    }

    #[test]
    fn a_name_in_parentheses_names_its_function() {
        let text = "int (f)(int a);\n#define ID(x) (x)\nint (f)(int a) { int b = a; return b; } int main(void) { return f(0); }";
        let outline = Outline::of(text.as_bytes());
        assert!(outline.defines("f") && !outline.defines("int") && !outline.defines("x"));
        assert_eq!(Vec::from_iter(outline.parameters_of("f").unwrap().iter().map(Token::text)), ["int", "a"]);
        assert_eq!(features(text), []);
    }

    #[test]
    fn definitions_are_told_from_declarations() {
        let text = b"void a(int) __attribute__((x)); int b(n) int n; { return n; } struct s { int c; } d = { 1 };
                     __attribute__((x)) void (*e(void))(int) { return 0; } main() { }";
        let outline = Outline::of(text);
        let names: Vec<_> = outline.functions().map(|function| function.name).collect();
        assert_eq!(names, ["b", "e", "main"]);
    }
}
