//! The program so far, what is in scope, and the choice of the next statement.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use rand::Rng;
use rand_chacha::ChaCha8Rng;

use super::features::Ingredient;
use super::omissions::{Omission, Omissions};
use super::topics::{Topic, Topics};
use super::types::{INT, INTEGERS, Type};

/// Deeper blocks get only plain assignments, since few runs reach them.
const MAX_NESTING: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Usage {
    Variable,
    /// A member, an element or what a pointer points to.
    Part,
    /// A bit-field, an enumeration or a member of a union: no pointer to a plain integer may point to it.
    Unaddressed,
    /// A counter or a narrowed input. It is never written, so it stays small and loops end.
    Bounded,
}

/// An initialised scalar that is in scope.
#[derive(Clone)]
pub struct Place {
    pub text: String,
    pub ty: Type,
    pub role: Usage,
}

/// All that belongs to the function being written.
#[derive(Default)]
pub struct Frame {
    pub text: String,
    nesting: usize,
    /// Oldest first.
    pub places: Vec<Place>,
    /// The jumps that may stand here.
    pub exits: Vec<String>,
    pub is_helper: bool,
}

impl Frame {
    pub fn helper(globals: Vec<Place>) -> Self {
        Self { places: globals, is_helper: true, ..Self::default() }
    }
}

pub struct Builder<'a> {
    rng: &'a mut ChaCha8Rng,
    features: Vec<Ingredient>,
    omitted: Omissions,
    pub topics: Topics,
    /// The functions of the library that have been drawn so far.
    pub called: Vec<&'static str>,
    /// These go first, so that the header is true of short programs too.
    unused: Vec<Ingredient>,
    names: BTreeMap<&'static str, u32>,
    externals: Vec<String>,
    pub definitions: Vec<String>,
    pub globals: Vec<Place>,
    pub frame: Frame,
    pub fuel: u32,
    /// Counts the caller's loops too.
    pub loops: u32,
}

impl<'a> Builder<'a> {
    pub fn new(
        rng: &'a mut ChaCha8Rng,
        features: Vec<Ingredient>,
        fuel: u32,
        omitted: Omissions,
        topics: Topics,
    ) -> Self {
        let mut unused = features.clone();
        // Two functions of one feature each take a statement.
        if let [Topic::Function(first, _), Topic::Function(second, _)] = Vec::from_iter(topics.iter())[..] {
            unused.extend(features.iter().filter(|feature| [first, second] == [**feature; 2]));
        }
        Self {
            rng,
            unused,
            topics,
            called: Vec::new(),
            features,
            omitted,
            names: BTreeMap::new(),
            externals: Vec::new(),
            definitions: Vec::new(),
            globals: Vec::new(),
            frame: Frame::default(),
            fuel,
            loops: 0,
        }
    }

    pub fn finish(self) -> String {
        let definitions: String = self.definitions.iter().map(|text| format!("{}\n\n", text.trim_end())).collect();
        let names = Vec::from_iter(self.features.iter().map(|feature| feature.name())).join(", ");
        format!("// Features: {names}\n{}\n\n{definitions}{}", self.externals.join("\n"), self.frame.text)
    }

    pub fn has(&self, feature: Ingredient) -> bool {
        self.features.contains(&feature)
    }

    /// Whether another feature may bring this one in.
    pub fn may_use(&self, feature: Ingredient) -> bool {
        !self.omitted.rules_out(feature)
    }

    /// From now on the program has that feature, and is named for it.
    pub fn bring_in(&mut self, feature: Ingredient) {
        if !self.has(feature) {
            self.features.push(feature);
        }
    }

    pub fn chance(&mut self, percent: u32) -> bool {
        self.rng.random_ratio(percent, 100)
    }

    pub fn number(&mut self, range: RangeInclusive<u32>) -> u32 {
        self.rng.random_range(range)
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.random_range(0..choices.len())].clone()
    }

    pub fn integer_type(&mut self) -> Type {
        self.one_of_these_types(&INTEGERS)
    }

    pub fn one_of_these_types(&mut self, types: &[Type]) -> Type {
        if self.omits(Omission::Conversions) { INT } else { self.pick(types) }
    }

    pub fn omits(&self, omission: Omission) -> bool {
        self.omitted.has(omission)
    }

    pub fn name(&mut self, stem: &'static str) -> String {
        let count = self.names.entry(stem).or_default();
        *count += 1;
        format!("{stem}{count}")
    }

    pub fn external(&mut self, prototype: &str) {
        let declaration = format!("extern {prototype};");
        if !self.externals.contains(&declaration) {
            self.externals.push(declaration);
        }
    }

    /// Indents by the braces at the ends of lines.
    pub fn line(&mut self, text: &str) {
        let frame = &mut self.frame;
        frame.nesting -= usize::from(text.starts_with('}'));
        frame.text += &format!("{}{text}\n", "  ".repeat(frame.nesting));
        frame.nesting += usize::from(text.ends_with('{'));
    }

    pub fn guarded(&mut self, condition: &str, statement: &str) {
        emit!(self, "if ({condition}) {{");
        self.line(statement);
        self.line("}");
    }

    pub fn add(&mut self, text: impl Into<String>, ty: Type, role: Usage) {
        self.frame.places.push(Place { text: text.into(), ty, role });
    }

    pub fn declare(&mut self, ty: Type, value: &str) -> Place {
        let text = self.name(if ty.is_float() { "real" } else { "v" });
        emit!(self, "{} {text} = {value};", ty.name);
        self.add(&text, ty, Usage::Variable);
        Place { text, ty, role: Usage::Variable }
    }

    /// Prefers the newest places, so that a wrong belief about one result spreads to the next.
    pub fn recent(&mut self, fits: impl Fn(&Place) -> bool) -> Option<Place> {
        let mut places: Vec<_> = self.frame.places.iter().rev().filter(|place| fits(place)).cloned().collect();
        if self.chance(70) {
            places.truncate(3);
        }
        (!places.is_empty()).then(|| self.pick(&places))
    }

    /// A recent place that fits, or else a new variable of type `ty`.
    pub fn recent_or_new(&mut self, ty: Type, fits: impl Fn(&Place) -> bool) -> Place {
        self.recent(fits).unwrap_or_else(|| {
            let value = self.value();
            self.declare(ty, &value)
        })
    }

    /// An integer that may be written.
    pub fn target(&mut self) -> Place {
        self.recent_or_new(INT, |place| !place.ty.is_float() && place.role != Usage::Bounded)
    }

    /// Forgets the places that `body` adds.
    pub fn scoped(&mut self, body: impl FnOnce(&mut Self)) {
        let outer = self.frame.places.clone();
        body(self);
        self.frame.places = outer;
    }

    /// The inside of a block. It ends by writing to an outer place, or else it would have no effect.
    pub fn block(&mut self) {
        let result = self.recent(|place| !place.ty.is_float() && place.role != Usage::Bounded);
        self.scoped(|this| {
            this.statements(2);
            this.fuel = this.fuel.saturating_sub(1);
            let result = result.unwrap_or_else(|| this.target());
            this.update(&result.text);
        });
    }

    pub fn statements(&mut self, at_most: u32) {
        for _ in 0..self.number(0..=at_most) {
            if self.fuel as usize > self.unused.len() {
                self.statement();
            }
        }
    }

    pub fn spend_all_fuel(&mut self) {
        while self.fuel > 0 || !self.unused.is_empty() {
            self.statement();
        }
    }

    fn statement(&mut self) {
        self.fuel = self.fuel.saturating_sub(1);
        if self.frame.nesting >= MAX_NESTING {
            return self.assignment();
        }
        let is_outermost = self.frame.nesting == 1 && !self.frame.is_helper;
        let feature = if is_outermost && !self.unused.is_empty() {
            let index = self.rng.random_range(0..self.unused.len());
            self.unused.remove(index)
        } else if self.chance(45) {
            self.features[self.rng.random_range(0..self.features.len())]
        } else if self.chance(35) {
            return self.branch();
        } else {
            return self.assignment();
        };
        self.fuel = self.fuel.saturating_sub(feature.fuel() - 1);
        self.statement_with(feature);
    }

    pub fn statement_with(&mut self, feature: Ingredient) {
        match feature {
            Ingredient::Loops | Ingredient::VariableArrays | Ingredient::Recursion | Ingredient::ScopeJumps
                if self.loops >= 2 =>
            {
                self.assignment()
            }
            Ingredient::Calls | Ingredient::Recursion | Ingredient::FunctionPointers if self.frame.is_helper => {
                self.assignment()
            }
            Ingredient::Arithmetic => self.arithmetic(),
            Ingredient::Casts => self.conversion(),
            Ingredient::Relations => self.branch(),
            Ingredient::CompoundAssignment => self.compound_assignment(),
            Ingredient::Floats => self.float_statement(),
            Ingredient::Libm => self.libm_call(),
            Ingredient::Enums => self.enumeration(),
            Ingredient::Loops => self.bounded_loop(),
            Ingredient::Switch => self.switch(),
            Ingredient::Goto => self.goto_or_scope(),
            Ingredient::Pointers => self.pointer(),
            Ingredient::Bytes => self.byte_access(),
            Ingredient::Heap => self.allocation(),
            Ingredient::Arrays => self.array(),
            Ingredient::VariableArrays => self.variable_array(),
            Ingredient::Memory => self.memory_call(),
            Ingredient::Structs => self.structure(),
            Ingredient::Unions => self.union(),
            Ingredient::BitFields => self.bit_fields(),
            Ingredient::Calls => self.call(),
            Ingredient::Recursion => self.recursion(),
            Ingredient::FunctionPointers => self.indirect_call(),
            Ingredient::GlobalAggregates => self.global_aggregate(),
            Ingredient::DesignatedInitializers => self.designated_aggregate(),
            Ingredient::CompoundLiterals => self.compound_literal(),
            Ingredient::FlexibleArrays => self.flexible_array(),
            Ingredient::PackedStructs => self.packed_struct(),
            Ingredient::AnonymousMembers => self.anonymous_members(),
            Ingredient::StructValues => self.struct_value(),
            Ingredient::StringLiterals => self.string_literal(),
            Ingredient::UnicodeLiterals => self.unicode_literal(),
            Ingredient::VariableTypes => self.size_of_variable_type(),
            Ingredient::SideEffects => self.side_effect(),
            Ingredient::ConstantExpressions => self.folded_constant(),
            Ingredient::Complex => self.complex_arithmetic(),
            Ingredient::Int128 => self.int128_arithmetic(),
            Ingredient::LongDouble => self.long_double_arithmetic(),
            Ingredient::StatementExpressions => self.statement_expression(),
            Ingredient::Generic => self.generic_selection(),
            Ingredient::Typeof => self.type_of_expression(),
            Ingredient::Sizeof => self.size_of_expression(),
            Ingredient::StaticLocals => self.static_local(),
            Ingredient::Cleanup => self.cleanup(),
            Ingredient::CaseRanges => self.case_ranges(),
            Ingredient::ShortConditionals => self.short_conditional(),
            Ingredient::ScopeJumps => self.scope_jump(),
            Ingredient::Varargs => self.variadic_call(),
            Ingredient::Strings => self.string_call(),
            Ingredient::Formatting => self.formatted_output(),
            Ingredient::NumberParsing => self.number_from_text(),
            Ingredient::Ctype => self.character_class(),
            Ingredient::AbsoluteValues => self.absolute_value(),
            Ingredient::Reallocation => self.reallocation(),
            Ingredient::Sorting => self.sorting(),
            Ingredient::OverflowBuiltins => self.overflow_builtin(),
            Ingredient::BitBuiltins => self.bit_builtin(),
            Ingredient::BuiltinForms => self.builtin_form(),
        }
    }
}
