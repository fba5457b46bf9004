//! Writes values of any type that are made of inputs.

use std::collections::{BTreeSet, HashSet};

use super::PREFIX;
use crate::c::Outline;
use crate::c::declarations::Declarations;
use crate::c::types::{CType, Form};

const INPUT: &str = "__VERIFIER_nondet_";
#[rustfmt::skip]
const NUMBER_TYPES: [(&str, &str); 14] = [
    ("bool", "_Bool"), ("char", "char"), ("schar", "signed char"), ("uchar", "unsigned char"), ("short", "short"),
    ("ushort", "unsigned short"), ("int", "int"), ("uint", "unsigned"), ("long", "long"), ("ulong", "unsigned long"),
    ("longlong", "long long"), ("ulonglong", "unsigned long long"), ("float", "float"), ("double", "double"),
];

/// More inputs than that make an analyzer slow and the search blind. The rest of a value is zero.
const MOST_INPUTS: usize = 24;
const FILLED_ELEMENTS: u64 = 4;
/// A pointer to numbers is often used as an array or a string, so its target has this many, and ends in zeros.
const TARGET_ELEMENTS: u64 = 16;
/// How many pointers in a row lead to an object.
const DEEPEST_TARGET: usize = 2;

pub fn input(kind: &str) -> String {
    format!("{INPUT}{kind}()")
}

pub fn number_type(kind: &str) -> &'static str {
    NUMBER_TYPES.iter().find(|it| it.0 == kind).map_or("int", |it| it.1)
}

/// Declares the inputs that `program` calls, but for those that `seed` declares before it calls them.
pub fn input_prototypes(program: &[u8], seed: &[u8]) -> String {
    let (all, own) = (Outline::of(program), Outline::of(seed));
    let kinds: BTreeSet<&str> = all.tokens.iter().filter_map(|token| token.text().strip_prefix(INPUT)).collect();
    let is_declared = |kind: &str| {
        let name = format!("{INPUT}{kind}");
        own.tokens.iter().position(|token| token.is(&name)).is_some_and(|first| own.is_declared_at(first))
    };
    let missing = NUMBER_TYPES.iter().filter(|(kind, _)| kinds.contains(kind) && !is_declared(kind));
    missing.map(|(kind, ty)| format!("{ty} {INPUT}{kind}(void);\n")).collect()
}

pub struct Values<'d> {
    declarations: &'d Declarations,
    /// The seed's words. A struct with other members is the library's, and each analyzer has its own.
    words: &'d HashSet<&'d str>,
    /// The declarations of the objects that the values so far point to.
    pub objects: Vec<String>,
    inputs: usize,
    /// Whether objects are compound literals, and need no declaration.
    is_inline: bool,
}

impl<'d> Values<'d> {
    pub fn new(declarations: &'d Declarations, words: &'d HashSet<&'d str>) -> Self {
        Self { declarations, words, objects: Vec::new(), inputs: 0, is_inline: false }
    }

    pub fn is_complete(&self, record: usize) -> bool {
        self.declarations.records[record].members.is_some()
    }

    /// Whether an object of this type takes an initializer.
    pub fn can_fill(&self, ty: &CType) -> bool {
        match &ty.form {
            Form::Number(_) | Form::Pointer(_) => true,
            Form::Array(element, length) => !length.is_variable && self.can_fill(element),
            Form::Record(id) => self.declarations.records[*id].members.as_ref().is_some_and(|members| {
                members.iter().all(|(_, ty)| !matches!(&ty.form, Form::Array(_, length) if length.is_variable))
            }),
            _ => false,
        }
    }

    /// An initializer in which every pointer is null, so that it needs no other object.
    pub fn flat(&mut self, ty: &CType) -> String {
        self.initializer(ty, DEEPEST_TARGET)
    }

    /// An initializer for a local variable, whose pointers lead to objects that live as long as it does.
    pub fn local(mut self, ty: &CType) -> String {
        self.is_inline = true;
        self.initializer(ty, 0)
    }

    /// An expression to pass for a parameter, if its type can be written.
    pub fn argument(&mut self, ty: &CType) -> Option<String> {
        match &ty.form {
            Form::Number(kind) => Some(input(kind)),
            Form::Pointer(_) => Some(self.initializer(ty, 0)),
            Form::Array(element, length) => self.target(element, length.value, 0).or(Some("0".into())),
            Form::Function(_) => Some("0".into()),
            Form::Record(_) | Form::Unknown | Form::Void => {
                let value = self.initializer(ty, 0);
                self.object(ty, "", &value)
            }
        }
    }

    fn initializer(&mut self, ty: &CType, depth: usize) -> String {
        let has_room = self.inputs < MOST_INPUTS;
        match &ty.form {
            Form::Number(kind) if has_room => {
                self.inputs += 1;
                input(kind)
            }
            Form::Pointer(target) if has_room && depth < DEEPEST_TARGET => match self.target(target, None, depth) {
                Some(address) => format!("{} ? 0 : {address}", input("bool")),
                None => "0".into(),
            },
            Form::Number(_) | Form::Pointer(_) => "0".into(),
            Form::Array(_, length) if length.value == Some(0) => "{}".into(),
            Form::Array(element, length) if has_room => self.elements(element, length.value.unwrap_or(1), depth),
            Form::Record(id) => {
                let members = self.declarations.records[*id].members.as_deref().unwrap_or_default();
                if !members.iter().all(|(name, _)| name.is_empty() || self.words.contains(name.as_str())) {
                    return "{0}".into();
                }
                let is_flexible = |ty: &CType| matches!(&ty.form, Form::Array(_, length) if length.text.is_empty());
                let filled = members.iter().filter(|(_, ty)| !is_flexible(ty));
                let filled = filled.take(if has_room { MOST_INPUTS } else { 1 });
                braced(filled.map(|(_, ty)| self.initializer(ty, depth)).collect())
            }
            _ => "{0}".into(),
        }
    }

    fn elements(&mut self, element: &CType, length: u64, depth: usize) -> String {
        braced((0..length.min(FILLED_ELEMENTS)).map(|_| self.initializer(element, depth)).collect())
    }

    /// The address of a fresh object for a pointer to `ty`, with `length` elements if that is known.
    fn target(&mut self, ty: &CType, length: Option<u64>, depth: usize) -> Option<String> {
        let is_incomplete = matches!(ty.form, Form::Record(id) if !self.is_complete(id));
        let length = match &ty.form {
            Form::Function(_) => return None,
            Form::Array(_, length) if length.is_variable || length.text.is_empty() => return None,
            _ if is_incomplete || matches!(ty.form, Form::Void) => {
                return Some(format!("(void *){}", self.target(&CType::int(), None, depth)?));
            }
            Form::Number(_) => length.or(Some(TARGET_ELEMENTS)),
            _ => length,
        };
        match length.filter(|length| *length > 0) {
            Some(length) => {
                let value = self.elements(ty, length, depth + 1);
                // CBMC refuses an array beside a null pointer in `?:`.
                Some(format!("&{}[0]", self.object(ty, &format!("[{length}]"), &value)?))
            }
            None => {
                let value = self.initializer(ty, depth + 1);
                Some(format!("&{}", self.object(ty, "", &value)?))
            }
        }
    }

    fn object(&mut self, ty: &CType, brackets: &str, value: &str) -> Option<String> {
        if self.is_inline {
            let braces = if value.starts_with('{') { value.to_owned() } else { format!("{{{value}}}") };
            return Some(format!("({}){braces}", ty.declare(brackets)?.trim_end()));
        }
        let name = format!("{PREFIX}{}", self.objects.len() + 1);
        self.objects.push(format!("{} = {value};", ty.declare(&format!("{name}{brackets}"))?));
        Some(name)
    }
}

fn braced(parts: Vec<String>) -> String {
    format!("{{{}}}", parts.join(", "))
}
