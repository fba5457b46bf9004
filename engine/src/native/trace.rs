//! The two streams of words that pass between Sherlock and `harness.c`.

use super::inputs::Inputs;
use super::witness::{Visit, Witness};
use crate::question::{Type, Value};
use crate::seed::Seed;

const VISIT: u64 = 1;
const UNRECORDED: u64 = 2;
const INPUT: u64 = 3;

/// The bytes with which unwritten stack and heap memory is filled.
#[derive(Clone, Copy)]
pub struct Fillers {
    pub stack: u8,
    pub heap: u8,
}

pub fn encode(batch: &[Inputs], sites: usize, fillers: Fillers) -> Vec<u8> {
    let calls = batch.first().map_or(0, |inputs| inputs.0.len());
    let header = [sites, calls, fillers.stack.into(), fillers.heap.into(), batch.len()];
    let mut words: Vec<u64> = header.map(|word| word as u64).into();
    for inputs in batch {
        let (mut offsets, mut tapes) = (Vec::new(), Vec::new());
        for tape in &inputs.0 {
            offsets.push((calls + tapes.len()) as u64);
            tapes.push(tape.len() as u64);
            tapes.extend(tape.iter().map(|value| value.bits));
        }
        words.push((calls + tapes.len()) as u64);
        words.extend(offsets.into_iter().chain(tapes));
    }
    words.into_iter().flat_map(u64::to_ne_bytes).collect()
}

/// One witness for each run whose trace is whole. A seed can scribble on its trace, so nothing is trusted.
pub fn decode(bytes: &[u8], batch: Vec<Inputs>, seed: &Seed) -> Vec<Witness> {
    let words: Vec<u64> = bytes.as_chunks().0.iter().map(|word| u64::from_ne_bytes(*word)).collect();
    let mut rest = &words[..];
    let witnesses = batch.into_iter().map_while(|inputs| {
        let (&[finished, most_visits, length], after) = rest.split_first_chunk()?;
        let (records, after) = after.split_at_checked(length as usize)?;
        rest = after;
        let mut witness = Witness { inputs, finished: finished == 1, most_visits, ..Witness::default() };
        witness.finished &= read_records(records.as_chunks().0, seed, &mut witness).is_some();
        witness.inputs = witness.inputs.trimmed(&witness.reads);
        Some(witness)
    });
    witnesses.collect()
}

fn read_records(mut records: &[[u64; 2]], seed: &Seed, witness: &mut Witness) -> Option<()> {
    while let Some((&[head, step], rest)) = records.split_first() {
        let index = (head >> 8) as usize;
        records = rest;
        match head & 0xff {
            VISIT => {
                let (values, rest) = rest.split_at_checked(seed.sites.get(index)?.terms.len())?;
                records = rest;
                let values = values.iter().map(|&[tag, bits]| value(tag, bits)).collect();
                witness.sites.entry(index).or_default().recorded.push(Visit { step, values });
            }
            UNRECORDED => witness.sites.get_mut(&index)?.sampled_from = Some(step),
            INPUT if index < witness.inputs.0.len() => witness.reads.push(index),
            _ => return None,
        }
    }
    Some(())
}

fn value(tag: u64, bits: u64) -> Option<Value> {
    if tag == Type::Pointer as u64 {
        return Some(Value::pointer(bits));
    }
    Some(match *Type::NUMBERS.get(tag as usize)? {
        ty if ty.is_float() => Value::float(ty, f64::from_bits(bits)),
        ty => Value::integer(ty, bits.into()),
    })
}
