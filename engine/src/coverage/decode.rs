//! Finds the functions of a file in its unwinding tables, and their basic blocks in their instructions.

use std::ops::Range;

use anyhow::{Context, Result};
use gimli::{BaseAddresses, CieOrFde, EhFrame, LittleEndian, UnwindSection};
use iced_x86::{Decoder, DecoderOptions, FlowControl, Instruction, Mnemonic};
use object::{Object, ObjectSection};

use super::elf::Elf;

/// The addresses of each function, in their order. Even a stripped file has them.
pub fn function_ranges(file: &Elf) -> Result<Vec<Range<u64>>> {
    let section = file.section_by_name(".eh_frame").context("it has no unwinding tables")?;
    let text = file.section_by_name(".text").context("it has no code")?;
    let bases = BaseAddresses::default().set_eh_frame(section.address()).set_text(text.address());
    let tables = EhFrame::new(section.data()?, LittleEndian);
    let (mut entries, mut ranges) = (tables.entries(&bases), Vec::new());
    while let Some(entry) = entries.next()? {
        if let CieOrFde::Fde(partial) = entry {
            let function = partial.parse(EhFrame::cie_from_offset)?;
            ranges.push(function.initial_address()..function.end_address());
        }
    }
    // The linker's stubs have entries too.
    ranges.retain(|range| !range.is_empty() && text.address() <= range.start);
    ranges.retain(|range| range.end <= text.address() + text.size());
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|later, earlier| later.start < earlier.end);
    Ok(ranges)
}

/// The addresses at which the blocks of one function begin, in their order.
///
/// There are none if it holds anything but instructions, since a breakpoint in data would change what it does.
pub fn block_starts(code: &[u8], address: u64) -> Vec<u64> {
    let mut decoder = Decoder::with_ip(64, code, address, DecoderOptions::NONE);
    let (mut instruction, mut starts, mut targets) = (Instruction::default(), Vec::new(), Vec::new());
    let mut is_an_instruction = vec![false; code.len()];
    let mut begins_a_block = true;
    while decoder.can_decode() {
        decoder.decode_out(&mut instruction);
        if instruction.is_invalid() {
            return Vec::new();
        }
        is_an_instruction[(instruction.ip() - address) as usize] = true;
        if matches!(instruction.mnemonic(), Mnemonic::Nop | Mnemonic::Int3) {
            continue;
        }
        if std::mem::take(&mut begins_a_block) {
            starts.push(instruction.ip());
        }
        match instruction.flow_control() {
            FlowControl::ConditionalBranch | FlowControl::UnconditionalBranch => {
                targets.push(instruction.near_branch_target());
                begins_a_block = true;
            }
            FlowControl::IndirectBranch | FlowControl::Return | FlowControl::Exception => begins_a_block = true,
            _ => {}
        }
    }
    for target in targets {
        let Some(offset) = target.checked_sub(address).map(|offset| offset as usize) else { continue };
        match is_an_instruction.get(offset) {
            Some(true) if code[offset] != super::breakpoints::INT3 => starts.push(target),
            Some(false) => return Vec::new(),
            _ => {}
        }
    }
    starts.sort_unstable();
    starts.dedup();
    starts
}
