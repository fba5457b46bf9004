use anyhow::Result;
use super::{Judge, Proven};
use crate::interrogate::Charge;
pub fn of(proven: &Proven, _judge: &Judge) -> Result<String> {
    Ok(match &proven.case.charge { Charge::Crash(d) => d.clone(), _ => format!("{:?} {}", proven.case.setting.options, super::draft::Draft::of(&proven.case).text) })
}
