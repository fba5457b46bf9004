//! The one table of what analyzers check by themselves: how a run shows each property, and how a program plants it.

mod arithmetic;
mod memory;
mod planter;

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::RegexSet;
pub use sherlock_config::adapter::Property;

pub use memory::declarations_for;
pub use planter::{Material, Planted, Planter, Side};

use crate::c::Trigger;
use crate::semantics::{Answer, Ending, Hazard, Rule};

pub const ALL: [Property; 13] = [
    Property::DivisionByZero,
    Property::SignedOverflow,
    Property::Shift,
    Property::FloatToInteger,
    Property::IntegerConversion,
    Property::FloatOverflow,
    Property::OutOfBounds,
    Property::OutOfMember,
    Property::NullAccess,
    Property::UseAfterFree,
    Property::DoubleFree,
    Property::Leak,
    Property::UnsetRead,
];

/// Those that an adapter's `[memory]` can claim.
pub const MEMORY_FAULTS: [Property; 5] =
    [Property::OutOfBounds, Property::NullAccess, Property::UseAfterFree, Property::DoubleFree, Property::Leak];

/// What the interpreter says of a run that has the fault.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sign {
    Breaks(&'static [Rule]),
    Hazard(Hazard),
    LostBlock,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sanitizer {
    Address,
    Undefined,
    Memory,
}

pub struct Traits {
    /// As adapter files and `out.csv` have it.
    pub name: &'static str,
    /// Such as "a use after free". It is also the name of the check in calibration.
    pub words: &'static str,
    sign: Sign,
    /// The one that shows it natively, and a pattern for the first line of its report.
    pub sanitizer: Option<(Sanitizer, &'static str)>,
    /// What every program with it has, and what therefore tells nothing of a bug's cause.
    pub takes: &'static [Trigger],
    /// The plainest statements that commit it, after [`PLAIN_DECLARATIONS`].
    pub plainest: &'static [&'static str],
    /// A statement on the planter's side of the edge. `None` if the program has nothing to make one of.
    plant: fn(&mut Planter) -> Option<String>,
}

/// `p` is a block of one `int`.
pub const PLAIN_DECLARATIONS: &str = "int *q = 0, a[2] = {0, 0}, rows[2][2] = {{0}}, i = 2, zero = 0, big = 2147483647;\n  \
    int unset;\n  double huge = 1e300;";

pub fn traits(property: Property) -> Traits {
    use Sanitizer::{Address, Memory, Undefined};
    match property {
        Property::DivisionByZero => Traits {
            name: "division-by-zero",
            words: "a division by zero",
            sign: Sign::Breaks(&[Rule::DivisionByZero]),
            sanitizer: Some((Undefined, "runtime error: division by zero")),
            takes: &[Trigger::Division],
            plainest: &["i = i / zero;"],
            plant: arithmetic::division,
        },
        Property::SignedOverflow => Traits {
            name: "signed-overflow",
            words: "a signed overflow",
            sign: Sign::Breaks(&[Rule::SignedOverflow]),
            sanitizer: Some((Undefined, "runtime error: (signed integer overflow|.* cannot be represented in type)")),
            takes: &[],
            plainest: &["i = big + i;"],
            plant: arithmetic::overflow,
        },
        Property::Shift => Traits {
            name: "shift",
            words: "an undefined shift",
            sign: Sign::Breaks(&[Rule::ShiftCount, Rule::ShiftOfNegative]),
            sanitizer: Some((Undefined, "runtime error: (shift exponent|left shift of negative)")),
            takes: &[Trigger::Shift],
            plainest: &["i = i >> big;"],
            plant: arithmetic::shift,
        },
        Property::FloatToInteger => Traits {
            name: "float-to-integer",
            words: "a conversion of a float that does not fit",
            sign: Sign::Breaks(&[Rule::FloatToInteger]),
            sanitizer: Some((Undefined, "runtime error: .* is outside the range of representable values")),
            takes: &[Trigger::Float, Trigger::FloatToInteger],
            plainest: &["i = (int)huge;"],
            plant: arithmetic::float_to_integer,
        },
        Property::IntegerConversion => Traits {
            name: "integer-conversion",
            words: "a conversion that changes an integer",
            sign: Sign::Hazard(Hazard::LossyConversion),
            sanitizer: None,
            takes: &[],
            plainest: &["i = (short)big;"],
            plant: arithmetic::integer_conversion,
        },
        Property::FloatOverflow => Traits {
            name: "float-overflow",
            words: "an overflow to infinity",
            sign: Sign::Hazard(Hazard::FloatOverflow),
            sanitizer: None,
            takes: &[Trigger::Float, Trigger::NonFinite],
            plainest: &["i = huge * huge > 0;"],
            plant: arithmetic::float_overflow,
        },
        Property::OutOfBounds => Traits {
            name: "out-of-bounds",
            words: "an out-of-bounds access",
            sign: Sign::Breaks(&[Rule::OutOfBounds]),
            sanitizer: Some((Address, r"AddressSanitizer: \S+-buffer-(over|under)flow")),
            takes: &[Trigger::Array, Trigger::Pointer, Trigger::PointerWrite, Trigger::PointerArithmetic],
            plainest: &["p[1] = 1;", "a[i] = 1;"],
            plant: memory::bounds,
        },
        Property::OutOfMember => Traits {
            name: "out-of-member",
            words: "an access beyond a member or a row",
            sign: Sign::Breaks(&[Rule::OutOfMember]),
            sanitizer: Some((Undefined, r"runtime error: index \S+ out of bounds for type")),
            takes: &[Trigger::Array, Trigger::PointerWrite],
            plainest: &["rows[0][i] = 1;"],
            plant: memory::member_bounds,
        },
        Property::NullAccess => Traits {
            name: "null-access",
            words: "a null access",
            sign: Sign::Breaks(&[Rule::NullAccess]),
            sanitizer: Some((Address, "AddressSanitizer: SEGV on unknown address 0x0{5,9}[0-9a-f]{3} ")),
            takes: &[Trigger::Pointer, Trigger::PointerWrite, Trigger::PointerComparison],
            plainest: &["*q = 1;"],
            plant: memory::null,
        },
        Property::UseAfterFree => Traits {
            name: "use-after-free",
            words: "a use after free",
            sign: Sign::Breaks(&[Rule::UseAfterFree]),
            sanitizer: Some((Address, "AddressSanitizer: heap-use-after-free")),
            takes: &[Trigger::Heap, Trigger::Pointer, Trigger::PointerWrite, Trigger::PointerComparison],
            plainest: &["free(p); *p = 1; p = 0;"],
            plant: memory::use_after_free,
        },
        Property::DoubleFree => Traits {
            name: "double-free",
            words: "a double free",
            sign: Sign::Breaks(&[Rule::DoubleFree]),
            sanitizer: Some((Address, "AddressSanitizer: attempting double-free")),
            takes: &[Trigger::Heap, Trigger::Pointer, Trigger::PointerComparison],
            plainest: &["free(p); free(p); p = 0;"],
            plant: memory::double_free,
        },
        Property::Leak => Traits {
            name: "leak",
            words: "a leak",
            sign: Sign::LostBlock,
            sanitizer: Some((Address, "^Sanitizer: lost block")),
            takes: &[Trigger::Heap, Trigger::Pointer, Trigger::PointerWrite, Trigger::PointerComparison],
            plainest: &["p = 0;"],
            plant: memory::leak,
        },
        Property::UnsetRead => Traits {
            name: "unset-read",
            words: "a read of a value that was never set",
            sign: Sign::Breaks(&[Rule::UnsetValue]),
            sanitizer: Some((Memory, "MemorySanitizer: use-of-uninitialized-value")),
            takes: &[],
            plainest: &["if (unset) i = 3;"],
            plant: memory::unset,
        },
        _ => unreachable!("the table has a row for each property"),
    }
}

/// Whether C defines what it is about, so that a correct program may well have it.
pub fn is_only_a_hazard(property: Property) -> bool {
    matches!(traits(property).sign, Sign::Hazard(_))
}

/// Some analyzers warn of any infinity or NaN under these names, as CBMC 5 does of `1 / 0.0`.
fn may_be_about_infinities(property: Property) -> bool {
    matches!(property, Property::FloatOverflow | Property::DivisionByZero)
}

pub fn broken_by(rule: Rule) -> Option<Property> {
    ALL.into_iter().find(|&property| matches!(traits(property).sign, Sign::Breaks(rules) if rules.contains(&rule)))
}

/// `report` is the first line of a sanitizer's.
pub fn reported_in(report: &str) -> Option<Property> {
    static PATTERNS: LazyLock<RegexSet> = LazyLock::new(|| {
        const NOTHING: &str = r"[^\s\S]";
        RegexSet::new(ALL.map(|property| traits(property).sanitizer.map_or(NOTHING, |(_, pattern)| pattern))).unwrap()
    });
    PATTERNS.matches(report).iter().next().map(|index| ALL[index])
}

/// What one run does, property by property. Of some, the interpreter can say neither.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Conduct {
    pub commits: Vec<Property>,
    /// Those of which no alarm could be right, however strict the analyzer is about them.
    pub avoids: Vec<Property>,
}

impl Conduct {
    pub fn of(answer: &Answer, hazards: &BTreeSet<Hazard>) -> Self {
        let commits = |property: &Property| match (traits(*property).sign, answer) {
            (Sign::Breaks(rules), Answer::Breaks { rule, .. }) => rules.contains(rule),
            (Sign::Hazard(hazard), Answer::Defined(_)) => hazards.contains(&hazard),
            (Sign::LostBlock, Answer::Defined(run)) => run.loses_a_block,
            _ => false,
        };
        let avoids = |property: &Property| match (traits(*property).sign, answer) {
            // An analyzer may go on after a failed check.
            (_, Answer::Defined(run)) if !matches!(run.ending, Ending::Exits(_)) => false,
            _ if may_be_about_infinities(*property) && hazards.contains(&Hazard::NonFinite) => false,
            (Sign::Hazard(Hazard::LossyConversion), _) if hazards.contains(&Hazard::LossyConstant) => false,
            (Sign::Breaks(_), Answer::Defined(_)) => true,
            (Sign::Hazard(hazard), Answer::Defined(_)) => !hazards.contains(&hazard),
            (Sign::LostBlock, Answer::Defined(run)) => !run.leaves_a_block,
            _ => false,
        };
        Self { commits: ALL.into_iter().filter(commits).collect(), avoids: ALL.into_iter().filter(avoids).collect() }
    }
}

#[cfg(test)]
mod tests;
