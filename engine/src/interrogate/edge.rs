//! Moves a seed to the edge of what the analyzer's own checks are about: plants statements in it, or nudges its own.

use std::sync::Arc;

use bstr::{BString, ByteSlice};
use rand::Rng;
use rand::seq::{IteratorRandom, SliceRandom};
use rand_chacha::ChaCha8Rng;

use crate::analyzer::Claims;
use crate::c::Outline;
use crate::c::edit::{self, Edit};
use crate::c::lexer::{self, Constant};
use crate::native::{Subject, Witness, pin};
use crate::property::{self, Material, Planted, Planter, Property, Side};
use crate::question::{Pair, QuestionId, Value, Variant};
use crate::seed::{Seed, SiteId};

/// Each gets a number in the place of `#`, by which its line is found again.
const CONTROLS: [(Property, &str); 2] = [
    (Property::DivisionByZero, "{ int control# = 0; control# = 1 / control#; }"),
    (Property::NullAccess, "{ int *control# = 0; *control# = 1; }"),
];
const MOST_SAFE_PLANTS: usize = 6;
/// A statement that is longer has others in it, each with a site of its own.
const LONGEST_NUDGED_STATEMENT: usize = 120;

/// A program without assertions, about which the analyzer's own checks are asked.
#[derive(Clone, Debug)]
pub struct Edge {
    pub witness: Arc<Witness>,
    /// Whether its inputs are pinned to the witness's.
    pub is_closed: bool,
    /// What the analyzer is to look for.
    pub properties: Vec<Property>,
    pub change: Change,
}

#[derive(Clone, Debug)]
pub enum Change {
    /// Each commits its fault on the witness. Of several, each stands in a branch of its own that ends the run.
    Faults(Vec<Plant>),
    /// Each stops just short of its fault. Without any, it is the seed as it is.
    Fits(Vec<Plant>),
    /// The seed's text with a constant or a comparison moved by one. Only a run tells which side it is on now.
    Nudge(BString),
}

#[derive(Clone, Debug)]
pub struct Plant {
    pub property: Property,
    /// Another fault for the same condition. Without an alarm for that, the analyzer does not get there.
    control: Option<String>,
    site: SiteId,
    planted: Planted,
}

/// What the programs of one visit are made from.
pub struct Edges<'a> {
    pub subject: &'a Subject,
    pub claims: &'a Claims,
    /// Whether a statement may have kinds of data that the seed has not.
    pub plants_freely: bool,
    pub rng: &'a mut ChaCha8Rng,
}

impl Plant {
    pub fn statement(&self) -> String {
        format!("if ({}) {}", self.planted.condition, self.planted.block)
    }

    /// A program of nothing else. A bug that it shows needs next to no reduction.
    pub fn by_itself(&self) -> Option<Pair> {
        let block = self.planted.block_by_itself.as_ref()?;
        let code = format!("{}int main(void) {{\n  {block}\n}}\n", property::declarations_for(block));
        Some(Pair { code: code.into(), slots: Vec::new() })
    }

    /// Its line in `code`, which its edge has made.
    pub fn line_in(&self, code: &[u8]) -> Option<usize> {
        code.lines().position(|line| line.contains_str(&self.planted.block))
    }

    pub fn line_of_control_in(&self, code: &[u8]) -> Option<usize> {
        code.lines().position(|line| self.control.as_ref().is_some_and(|control| line.contains_str(control)))
    }

    /// It is not an input that a witness has a value for, so pinning leaves it free.
    fn in_a_side_branch(&self, block: &str) -> String {
        let condition = &self.planted.condition;
        format!("if ({condition}) {{ if (nondet_side()) {{ {block} __sherlock_require(0); }} }}")
    }
}

impl Edge {
    /// With its inputs left open. `variant` holds the assumptions.
    pub fn open_pair(&self, variant: &Variant, seed: &Seed) -> Pair {
        let statements = match &self.change {
            Change::Nudge(text) => return Pair { code: text.clone(), slots: Vec::new() },
            Change::Faults(plants) if plants.len() > 1 => {
                let blocks = plants
                    .iter()
                    .flat_map(|it| it.control.iter().chain([&it.planted.block]).map(move |block| (it, block)));
                Vec::from_iter(blocks.map(|(plant, block)| (plant.site, plant.in_a_side_branch(block))))
            }
            Change::Faults(plants) | Change::Fits(plants) => {
                Vec::from_iter(plants.iter().map(|plant| (plant.site, plant.statement())))
            }
        };
        let text: String = statements.iter().map(|(_, statement)| statement.as_str()).collect();
        let side = if text.contains("nondet_side") { "int nondet_side(void);\n" } else { "" };
        variant.planted(&statements, seed).after(&format!("{side}{}", property::declarations_for(&text)))
    }

    pub fn pair(&self, variant: &Variant, seed: &Seed) -> Pair {
        let pair = self.open_pair(variant, seed);
        if self.is_closed { pin::closed_pair(&pair, &self.witness.inputs.spelled()) } else { pair }
    }

    pub fn plants(&self) -> &[Plant] {
        match &self.change {
            Change::Faults(plants) | Change::Fits(plants) => plants,
            Change::Nudge(_) => &[],
        }
    }

    /// With only that one of its faults.
    pub fn with_only(&self, index: usize) -> Self {
        let plant = self.plants()[index].clone();
        Self { properties: vec![plant.property], change: Change::Faults(vec![plant]), ..self.clone() }
    }

    /// As `out.csv` has it.
    pub fn chain(&self) -> Vec<&'static str> {
        match self.change {
            Change::Nudge(_) => vec!["nudge"],
            _ => self.plants().iter().map(|plant| property::traits(plant.property).name).collect(),
        }
    }
}

impl Edges<'_> {
    /// An open program with one fault of each property. The witness must pass `assumptions`.
    pub fn faults(&mut self, properties: &[Property], witness: Arc<Witness>, assumptions: &Variant) -> Option<Edge> {
        let mut plants = self.plants(properties, Side::Beyond, &witness, assumptions);
        let properties: Vec<Property> = plants.iter().map(|plant| plant.property).collect();
        for (index, plant) in plants.iter_mut().enumerate() {
            let mut controls = CONTROLS.iter().filter(|it| it.0 != plant.property && properties.contains(&it.0));
            plant.control = controls.next().map(|(_, block)| block.replace('#', &index.to_string()));
        }
        (!plants.is_empty()).then_some(Edge { witness, is_closed: false, properties, change: Change::Faults(plants) })
    }

    /// A closed program on which the analyzer must agree with the interpreter.
    pub fn closed(&mut self, witness: Arc<Witness>) -> Option<Edge> {
        let mut properties = self.claims.all();
        if self.rng.random_ratio(1, 3) {
            properties.retain(|property| !property::is_only_a_hazard(*property));
        }
        let change = match self.rng.random_range(0..4) {
            _ if !witness.finished => Change::Fits(Vec::new()),
            0 => Change::Fits(Vec::new()),
            1 | 2 if !self.claims.is_sure_of.is_empty() => {
                let chosen = properties.iter().copied().choose_multiple(self.rng, MOST_SAFE_PLANTS);
                Change::Fits(self.plants(&chosen, Side::Within, &witness, &Variant::default()))
            }
            _ => self.nudged(&witness).map_or(Change::Fits(Vec::new()), Change::Nudge),
        };
        (!properties.is_empty()).then_some(Edge { witness, is_closed: true, properties, change })
    }

    fn plants(&mut self, properties: &[Property], side: Side, witness: &Witness, assumptions: &Variant) -> Vec<Plant> {
        let outline = Outline::of(&self.subject.seed.text);
        let is_used = |word: &&str| outline.mentions(word) || outline.mentions(&format!("{word}="));
        let vocabulary = Vec::from_iter(Material::WORDS.into_iter().filter(is_used));
        let plant = |&property: &Property| {
            let site = *witness.sites.keys().choose(self.rng)?;
            let mut material = self.material(witness, site, assumptions)?;
            material.vocabulary = (!self.plants_freely).then(|| vocabulary.clone());
            // A bug finder may rightly not know a term's value, and would then warn of what we have made depend on it.
            material.needs_constants = !self.claims.finds.contains(&property);
            let planted = Planter::plant(property, side, &material, self.rng)?;
            Some(Plant { property, control: None, site, planted })
        };
        let mut plants: Vec<Plant> = properties.iter().filter_map(plant).collect();
        plants.shuffle(self.rng);
        plants
    }

    /// That of one visit to the site.
    fn material(&mut self, witness: &Witness, site: SiteId, assumptions: &Variant) -> Option<Material> {
        let visit = witness.visits(site, QuestionId::MAX, witness.horizon(assumptions)).choose(self.rng)?;
        let defined = self.subject.observation.as_ref().ok()?.defined_terms.get(&site)?;
        let terms = &self.subject.seed.sites[site].terms;
        let values: Vec<(&str, Value)> =
            defined.iter().filter_map(|&term| Some((&terms[term].text[..], visit.values[term]?))).collect();
        let behind = |pointer: &str| {
            let mut places = terms.iter().filter(|term| term.pointers.last().is_some_and(|last| last == pointer));
            places.next().map(|term| term.text.clone())
        };
        let is_valid = |pointer: &String| values.iter().any(|(term, value)| term == pointer && *value != Value::NULL);
        let mut material = Material::default();
        for &(term, value) in &values {
            if value.ty.is_integer() {
                material.integers.push((term.to_owned(), value));
            } else if value == Value::NULL {
                material.behind_null.extend(behind(term));
            } else if value.is_heap_block() {
                let aliases = values.iter().filter(|other| other.1 == value);
                let alias = aliases.choose(self.rng).map_or(term, |other| other.0);
                material.blocks.extend(behind(term).map(|place| [term.to_owned(), alias.to_owned(), place]));
            }
        }
        let elements = terms.iter().filter(|term| term.pointers.iter().all(is_valid));
        material.arrays.extend(elements.filter_map(|term| term.element_of.clone()));
        Some(material)
    }

    /// Changes a token of a statement that the witness runs.
    fn nudged(&mut self, witness: &Witness) -> Option<BString> {
        let seed = &self.subject.seed;
        let statements = witness.sites.keys().map(|site| seed.sites[*site].statement.clone());
        let heads = Vec::from_iter(statements.map(|it| it.start..it.end.min(it.start + LONGEST_NUDGED_STATEMENT)));
        let (tokens, step) = (lexer::tokens(&seed.text), if self.rng.random() { 1 } else { -1 });
        let run = tokens.windows(2).filter(|pair| heads.iter().any(|head| head.contains(&pair[1].start)));
        let nudges = run.filter(|pair| !pair[0].is("case") && !pair[0].is(":")).filter_map(|pair| {
            let text = match (pair[1].text(), lexer::constant(&pair[1])) {
                ("<", _) => "<=".to_owned(),
                (">", _) => ">=".to_owned(),
                (">=", _) => ">".to_owned(),
                ("<=", _) => "<".to_owned(),
                (text, Some(Constant::Integer(number))) if text.starts_with(|first: char| first.is_ascii_digit()) => {
                    let suffix = &text[text.trim_end_matches(['u', 'U', 'l', 'L']).len()..];
                    format!("{}{suffix}", u64::try_from(number + step).ok()?)
                }
                _ => return None,
            };
            Some(Edit::replace(pair[1].range(), text))
        });
        Some(edit::apply(&seed.text, vec![nudges.choose(self.rng)?]))
    }
}
