//! Whether a library reaches its own exports without asking the loader.
//!
//! `-Bsymbolic-functions` and `--dynamic-list` leave no flag, only a missing relocation; but an export that the library
//! never uses has none either. A search for its address tells the two apart: on x86-64, and on AArch64 for a function.

use super::{Dynamic, Export, within};
use crate::format::elf::SHT_RELR;
use crate::format::symbols::Nature;
use goblin::elf::header::{EM_AARCH64, EM_X86_64};
use goblin::elf::program_header::{PF_X, PT_LOAD};
use goblin::elf::section_header::SHF_ALLOC;
use scroll::Pread;

#[derive(Clone, Copy, PartialEq)]
enum Use {
    Any,
    /// Not a mere call.
    Address,
}

/// A function is reached only at its start.
fn extent(export: &Export) -> u64 {
    if export.symbol.nature == Nature::Function { 1 } else { export.size.max(1) }
}

/// Whether code that starts at an address has a displacement that leads to the export.
fn in_x86_64(code: &[u8], start: u64, export: &Export, counted: Use) -> bool {
    let size = extent(export);
    code.windows(4).enumerate().any(|(at, bytes)| {
        let displacement = i32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]);
        let to = start.wrapping_add(at as u64 + 4).wrapping_add_signed(displacement.into());
        // Zeroes in front of a function would seem to point at it.
        if displacement == 0 || !within(to.wrapping_add(4), export.address, size.saturating_add(4)) {
            return false;
        }
        let immediates = if export.symbol.nature == Nature::Function { &[0] } else { immediate_sizes(&code[..at]) };
        let is_lea = matches!(code[..at], [.., 0x8d, operand] if operand & 0xc7 == 0x05);
        immediates.iter().any(|&more| within(to.wrapping_add(more), export.address, size))
            && (counted == Use::Any || is_lea)
    })
}

/// The same, by the A64 encodings of B and BL, of ADR, and of ADRP with an ADD, which need not stand together.
fn in_aarch64(code: &[u8], start: u64, export: &Export, counted: Use) -> bool {
    let signed = |value: u32, bits: u32| i64::from((value << (32 - bits)) as i32 >> (32 - bits));
    let (mut has_page, mut has_offset) = (false, false);
    for (index, bytes) in code.chunks_exact(4).enumerate() {
        let word = u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]);
        let here = start.wrapping_add(4 * index as u64);
        let distance = signed(word >> 3 & !3 | word >> 29 & 3, 21);
        let is_call =
            word & 0x7c00_0000 == 0x1400_0000 && here.wrapping_add_signed(4 * signed(word, 26)) == export.address;
        let is_adr = word & 0x9f00_0000 == 0x1000_0000 && here.wrapping_add_signed(distance) == export.address;
        if is_adr || is_call && counted == Use::Any {
            return true;
        }
        has_page |=
            word & 0x9f00_0000 == 0x9000_0000 && (here >> 12).wrapping_add_signed(distance) == export.address >> 12;
        has_offset |= word & 0xffc0_0000 == 0x9100_0000 && u64::from(word >> 10 & 0xfff) == export.address & 0xfff;
    }
    has_page && has_offset
}

impl Dynamic {
    pub fn binds_directly(&self, export: &Export) -> bool {
        self.reaches(export, Use::Any)
    }

    /// Whether it may take a function's address directly, and not only call it.
    pub fn takes_address_directly(&self, export: &Export) -> bool {
        self.reaches(export, Use::Address)
    }

    fn reaches(&self, export: &Export, counted: Use) -> bool {
        if self.relocated().looked_up.contains(export.symbol.name) {
            return false;
        }
        let is_code = export.symbol.nature == Nature::Function;
        let search = match self.elf.header.e_machine {
            EM_X86_64 => in_x86_64,
            // A variable is reached at an offset from a neighbour's address, which no search would show.
            EM_AARCH64 if is_code => in_aarch64,
            _ => return true,
        };
        let mut code = self.elf.segments.iter().filter(|it| it.p_type == PT_LOAD && it.p_flags & PF_X != 0);
        self.pointers().into_iter().any(|(_, to)| within(to, export.address, extent(export)))
            || code.any(|it| search(self.elf.slice(it.p_offset, it.p_filesz), it.p_vaddr, export, counted))
    }

    /// The file's pointers into itself: where each is, and where it leads.
    pub(super) fn pointers(&self) -> Vec<(u64, u64)> {
        let mut pointers = Vec::new();
        for (section, relocation) in self.elf.relocations() {
            if relocation.r_sym == 0 && section.sh_flags & u64::from(SHF_ALLOC) != 0 {
                let to = relocation.r_addend.map(|to| to as u64).or_else(|| self.word_at(relocation.r_offset));
                pointers.extend(to.map(|to| (relocation.r_offset, to)));
            }
        }
        let size = self.word_size();
        for section in self.elf.sections.iter().filter(|section| section.sh_type == SHT_RELR) {
            let entries = self.elf.data(section).chunks_exact(size as usize).filter_map(|entry| self.word(entry));
            pointers.extend(unpack(entries, size).into_iter().filter_map(|at| Some((at, self.word_at(at)?))));
        }
        pointers
    }

    pub(super) fn word_size(&self) -> u64 {
        if self.elf.context.is_big() { 8 } else { 4 }
    }

    fn word_at(&self, address: u64) -> Option<u64> {
        self.word(self.bytes_at(address))
    }

    fn word(&self, bytes: &[u8]) -> Option<u64> {
        match self.word_size() {
            8 => bytes.pread_with(0, self.elf.context.le).ok(),
            _ => bytes.pread_with::<u32>(0, self.elf.context.le).ok().map(u64::from),
        }
    }
}

/// A displacement counts from the end of its instruction. This is how many bytes may follow it, going by the opcode and
/// the ModRM byte before it. None fits if the operand is not relative to the instruction.
fn immediate_sizes(before: &[u8]) -> &'static [u64] {
    match before {
        [.., operand] if operand & 0xc7 != 0x05 => &[],
        [.., 0x89 | 0x8b | 0x8d, _] => &[0],
        [.., 0x80 | 0x83 | 0xc6, _] => &[1],
        [.., 0x81 | 0xc7, _] => &[2, 4],
        _ => &[0, 1, 2, 4],
    }
}

/// An even entry is an address. An odd one is a bitmap of the words that follow.
fn unpack(entries: impl Iterator<Item = u64>, word_size: u64) -> Vec<u64> {
    let (mut addresses, mut next) = (Vec::new(), 0u64);
    let bits = 8 * word_size - 1;
    for entry in entries {
        if entry & 1 == 0 {
            addresses.push(entry);
            next = entry.wrapping_add(word_size);
        } else {
            let set = (0..bits).filter(|bit| entry >> (bit + 1) & 1 != 0);
            addresses.extend(set.map(|bit| next.wrapping_add(bit * word_size)));
            next = next.wrapping_add(bits * word_size);
        }
    }
    addresses
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_bitmap_goes_on_from_the_entry_before_it() {
        assert_eq!(super::unpack([0x1000, 0b1011, 0b11].into_iter(), 8), [0x1000, 0x1008, 0x1018, 0x1200]);
    }
}
