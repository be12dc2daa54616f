//! ELF files, through goblin's parts. `goblin::elf::Elf::parse` would reject a file whose run path or
//! symbol names are not UTF-8, and reads far more than a link of 20,000 objects has time for.

use goblin::container::Ctx;
use goblin::elf::dynamic::{DF_1_PIE, DT_FLAGS_1, DT_STRSZ, DT_STRTAB, Dyn};
use goblin::elf::header::{EI_CLASS, EI_DATA, ELFCLASS64, ELFDATA2LSB, ET_REL};
use goblin::elf::program_header::{PT_INTERP, PT_LOAD};
use goblin::elf::section_header::{SHT_NOBITS, SHT_REL, SHT_RELA, SHT_STRTAB};
use goblin::elf::{Header, ProgramHeader, Reloc, RelocSection, SectionHeader, Symtab};
use scroll::{Pread, Pwrite};

/// `-z pack-relative-relocs`.
pub const SHT_RELR: u32 = 19;

/// What a file must share with a link to take part in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    pub machine: u16,
    pub is_64: bool,
    pub little_endian: bool,
}

impl Target {
    pub const HOST: Target = Target {
        machine: if cfg!(target_arch = "aarch64") {
            goblin::elf::header::EM_AARCH64
        } else {
            goblin::elf::header::EM_X86_64
        },
        is_64: true,
        little_endian: true,
    };

    /// As in the names of Debian's folders and of musl's loader.
    pub fn name(self) -> &'static str {
        use goblin::elf::header::*;
        match self.machine {
            EM_X86_64 => "x86_64",
            EM_386 => "i386",
            EM_AARCH64 => "aarch64",
            EM_ARM => "arm",
            EM_PPC64 if self.little_endian => "powerpc64le",
            EM_RISCV if self.is_64 => "riscv64",
            other => machine_to_str(other),
        }
    }
}

pub struct Elf {
    pub bytes: &'static [u8],
    pub header: Header,
    pub context: Ctx,
    pub segments: Vec<ProgramHeader>,
    pub sections: Vec<SectionHeader>,
}

/// The C string at `offset` of a string table.
pub fn string(table: &'static [u8], offset: usize) -> &'static [u8] {
    let rest = table.get(offset..).unwrap_or_default();
    &rest[..memchr::memchr(0, rest).unwrap_or(rest.len())]
}

fn has_its_sections(header: &Header, bytes: &[u8]) -> bool {
    header.e_shoff.saturating_add(u64::from(header.e_shnum) * u64::from(header.e_shentsize)) <= bytes.len() as u64
}

impl Elf {
    pub fn target_of(bytes: &[u8]) -> Option<Target> {
        let header: Header = bytes.pread(0).ok()?;
        let (class, data) = (header.e_ident[EI_CLASS], header.e_ident[EI_DATA]);
        Some(Target { machine: header.e_machine, is_64: class == ELFCLASS64, little_endian: data == ELFDATA2LSB })
    }

    /// Whether the bytes are an object whose section table is all there. This reads only the header.
    pub fn is_object(bytes: &[u8]) -> bool {
        bytes.pread::<Header>(0).is_ok_and(|header| header.e_type == ET_REL && has_its_sections(&header, bytes))
    }

    /// `None` for anything but an ELF file whose tables are all there.
    pub fn parse(bytes: &'static [u8]) -> Option<Elf> {
        let elf = Elf::parse_segments(bytes)?;
        let (offset, count) = (elf.header.e_shoff as usize, elf.header.e_shnum.into());
        Some(Elf { sections: SectionHeader::parse(bytes, offset, count, elf.context).ok()?, ..elf })
    }

    /// The file as the loader sees it, with no sections. That is a third of the work.
    pub fn parse_segments(bytes: &'static [u8]) -> Option<Elf> {
        let header = bytes.pread::<Header>(0).ok().filter(|header| has_its_sections(header, bytes))?;
        let context = Ctx::new(header.container().ok()?, header.endianness().ok()?);
        let segments = ProgramHeader::parse(bytes, header.e_phoff as usize, header.e_phnum.into(), context).ok()?;
        Some(Elf { bytes, header, context, segments, sections: Vec::new() })
    }

    pub fn slice(&self, offset: u64, size: u64) -> &'static [u8] {
        self.bytes.get(offset as usize..).and_then(|rest| rest.get(..size as usize)).unwrap_or_default()
    }

    pub fn data(&self, section: &SectionHeader) -> &'static [u8] {
        if section.sh_type == SHT_NOBITS { &[] } else { self.slice(section.sh_offset, section.sh_size) }
    }

    /// The section that holds the sections' names.
    pub fn names_index(&self) -> usize {
        match (self.header.e_shstrndx, self.sections.first()) {
            (0xffff, Some(first)) => first.sh_link as usize,
            (index, _) => index.into(),
        }
    }

    pub fn strings(&self, index: usize) -> &'static [u8] {
        self.sections.get(index).map_or(&[], |table| self.data(table))
    }

    pub fn name(&self, section: &SectionHeader) -> &'static [u8] {
        string(self.strings(self.names_index()), section.sh_name)
    }

    pub fn section_named(&self, name: &str) -> Option<&SectionHeader> {
        self.sections.iter().find(|section| self.name(section) == name.as_bytes())
    }

    pub fn segment(&self, kind: u32) -> Option<&ProgramHeader> {
        self.segments.iter().find(|segment| segment.p_type == kind)
    }

    pub fn interpreter(&self) -> Option<&'static [u8]> {
        self.segment(PT_INTERP).map(|segment| string(self.slice(segment.p_offset, segment.p_filesz), 0))
    }

    /// The symbol table of this section type, with its strings.
    pub fn symbol_table(&self, kind: u32) -> Option<(Symtab<'static>, &'static [u8])> {
        let section = self.sections.iter().find(|section| section.sh_type == kind)?;
        let count = section.sh_size.checked_div(section.sh_entsize)? as usize;
        Some((Symtab::parse(self.data(section), 0, count, self.context).ok()?, self.strings(section.sh_link as usize)))
    }

    /// Each relocation, with the section that lists it.
    pub fn relocations(&self) -> impl Iterator<Item = (&SectionHeader, Reloc)> {
        self.sections.iter().filter(|section| matches!(section.sh_type, SHT_REL | SHT_RELA)).flat_map(|section| {
            let data = self.data(section);
            let table = RelocSection::parse(data, 0, data.len(), section.sh_type == SHT_RELA, self.context).ok();
            table.map(|table| table.iter()).into_iter().flatten().map(move |relocation| (section, relocation))
        })
    }

    pub fn dynamic_entries(&self) -> Vec<Dyn> {
        let Some(segment) = self.segment(goblin::elf::program_header::PT_DYNAMIC) else { return Vec::new() };
        let (data, mut at) = (self.slice(segment.p_offset, segment.p_filesz), 0);
        std::iter::from_fn(|| data.gread_with::<Dyn>(&mut at, self.context).ok())
            .take_while(|entry| entry.d_tag != 0)
            .collect()
    }

    /// The strings that these dynamic entries, and the dynamic symbols, refer to.
    pub fn dynamic_strings(&self, entries: &[Dyn]) -> Option<&'static [u8]> {
        let value = |tag| entries.iter().find(|entry| entry.d_tag == tag).map(|entry| entry.d_val);
        let (address, size) = (value(DT_STRTAB)?, value(DT_STRSZ)?);
        let offset = self.segments.iter().filter(|segment| segment.p_type == PT_LOAD).find_map(|segment| {
            let inside = address.checked_sub(segment.p_vaddr).filter(|inside| *inside < segment.p_filesz)?;
            inside.checked_add(segment.p_offset)
        })?;
        Some(self.slice(offset, size))
    }

    pub fn is_pie(&self) -> bool {
        self.dynamic_entries().iter().any(|entry| entry.d_tag == DT_FLAGS_1 && entry.d_val & DF_1_PIE != 0)
    }
}

/// An object for this machine that holds nothing, and does not ask for an executable stack.
pub fn empty_object() -> Vec<u8> {
    const NAMES: &[u8] = b"\0.shstrtab\0.note.GNU-stack\0\0\0\0\0\0";
    let context = Ctx::new(goblin::container::Container::Big, scroll::Endian::Little);
    let (names_at, table_at) = (64, 64 + NAMES.len());
    let section = |sh_name, sh_type, size: usize| SectionHeader {
        sh_name,
        sh_type,
        sh_offset: names_at as u64,
        sh_size: size as u64,
        sh_addralign: 1,
        ..Default::default()
    };
    let sections = [
        SectionHeader::default(),
        section(1, SHT_STRTAB, NAMES.len()),
        section(11, goblin::elf::section_header::SHT_PROGBITS, 0),
    ];
    let header = Header {
        e_type: ET_REL,
        e_machine: Target::HOST.machine,
        e_shoff: table_at as u64,
        e_shnum: 3,
        e_shstrndx: 1,
        ..Header::new(context)
    };
    let mut bytes = vec![0; table_at + 3 * 64];
    bytes[names_at..table_at].copy_from_slice(NAMES);
    bytes.pwrite_with(header, 0, context.le).expect("there is room for the header");
    for (index, section) in sections.into_iter().enumerate() {
        bytes.pwrite_with(section, table_at + index * 64, context).expect("there is room for the table");
    }
    bytes
}
