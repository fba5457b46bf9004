//! Turns a case and its evidence into the files of an example.

use crate::analyzer::{Analyzer, DIAGRAM_FILE, INPUT_FILE};
use crate::question::Transformation;
use crate::report::markdown;
use crate::store::bundle::{
    COMMAND, INITIAL, INITIAL_INPUT, INITIAL_OUTPUT, OUTPUT, REPORT, REPRODUCE, SCHEDULE, transformed_name,
};
use crate::store::{Bundle, FORMAT, Origin, Record, Stage};
use crate::trial::{Case, Confirmed, Facts, neutral, oracle_of};

/// The record of a case that is not reduced yet. `adapter` is the name or path by which the analyzer was chosen.
pub fn record_of(case: &Case, evidence: Facts, analyzer: &Analyzer, adapter: &str, origin: Origin) -> Record {
    Record {
        format: FORMAT,
        kind: oracle_of(case.claim()).kind(case, analyzer),
        analyzer: analyzer.name().to_owned(),
        version: analyzer.version.clone(),
        signature: evidence.crash.clone().unwrap_or_else(|| "not reduced yet".into()),
        lines: case.lines(),
        reduced: false,
        claim: case.claim().clone(),
        stage: Stage::Confirmed,
        build: Some(analyzer.build.clone()),
        transformation: case.program().map_or(Transformation::Strengthen, |case| case.transformation()),
        adapter: adapter.to_owned(),
        program: analyzer.program.clone(),
        options: case.setting().options.clone(),
        bound: case.setting().bound,
        side_branches: case.program().is_some_and(|case| case.isolated),
        kept: false,
        arrival: None,
        evidence,
        cause: None,
        origin,
    }
}

/// It has only the files that `check` needs.
pub fn bundle_of_case(case: &Case, record: Record) -> Bundle {
    let mut bundle = Bundle::new(record);
    match case {
        Case::Program(case) => {
            let [initial, transformed] = neutral::write(&case.shown_pair());
            bundle.add(INITIAL, initial);
            bundle.add(&transformed_name(case.transformation()), transformed);
        }
        Case::Diagram(case) => bundle.add(DIAGRAM_FILE, case.problem.diagram.to_string()),
    }
    bundle
}

pub fn bundle_of(Confirmed { case, evidence }: &Confirmed, record: Record, analyzer: &Analyzer) -> Bundle {
    let mut bundle = bundle_of_case(case, record);
    if case.program().is_some() {
        bundle.add(INPUT_FILE, evidence.transformed.input.clone());
    }
    bundle.add(COMMAND, analyzer.script(&evidence.transformed.arguments));
    bundle.add(OUTPUT, evidence.transformed.output.clone());
    if let Some(exec) = &evidence.initial {
        bundle.add(INITIAL_INPUT, exec.input.clone());
        bundle.add(INITIAL_OUTPUT, exec.output.clone());
    }
    if let Some(reproduction) = &evidence.reproduction {
        bundle.add(REPRODUCE, reproduction.text.clone());
    }
    if let Some(schedule) = &evidence.schedule {
        bundle.add(SCHEDULE, schedule.to_string());
    }
    bundle.add(REPORT, markdown(&bundle, &[], &[], &[]));
    bundle
}
