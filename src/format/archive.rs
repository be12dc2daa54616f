//! `ar` archives, in GNU's and BSD's forms, and thin ones.
//!
//! A thin archive holds only the paths of its members. Where `ar T` was given another archive, a member's name is
//! `/NAME:OFFSET`, which the `object` crate does not read: that member lies at OFFSET in the archive NAME.

use crate::format::{mapping, symbols};
use crate::text::path;
use bstr::ByteSlice;
use object::archive::{Header, MAGIC, TERMINATOR, THIN_MAGIC};
use object::read::archive::{ArchiveFile, ArchiveKind, ArchiveMember, ArchiveOffset};
use rustc_hash::FxHashMap;
use std::cell::{Cell, OnceCell, RefCell};
use std::path::Path;

const HEADER: usize = size_of::<Header>();

pub fn is_archive(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC) || bytes.starts_with(&THIN_MAGIC)
}

pub fn has_no_members(bytes: &'static [u8]) -> bool {
    ArchiveFile::parse(bytes).is_ok_and(|file| file.members().next().is_none() && file.symbols().is_ok())
}

/// A member, known by where its header is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MemberId(usize);

#[derive(Clone, Copy)]
pub struct Member {
    pub id: MemberId,
    pub name: &'static [u8],
    pub bytes: &'static [u8],
}

pub struct Archive {
    bytes: &'static [u8],
    file: ArchiveFile<'static>,
    thin: Option<Thin>,
    index: OnceCell<FxHashMap<&'static [u8], MemberId>>,
    has_failed: Cell<bool>,
}

/// Gives the bytes of the file that a thin archive names.
type Open = Box<dyn Fn(&Path) -> Option<&'static [u8]>>;

struct Thin {
    open: Open,
    paths: &'static [u8],
    first_member: usize,
    /// Each file is mapped once, since a process has only so many maps.
    mapped: RefCell<FxHashMap<&'static [u8], Option<&'static [u8]>>>,
}

fn decimal(digits: &[u8]) -> Option<usize> {
    takeover::strings::number(digits.trim_ascii())?.try_into().ok()
}

fn header(bytes: &'static [u8], at: usize) -> Option<&'static Header> {
    let (header, _) = object::pod::from_bytes::<Header>(bytes.get(at..)?).ok()?;
    (header.terminator == TERMINATOR).then_some(header)
}

impl Thin {
    /// Only the index and the table of paths have data in the file, and they come first.
    fn parse(bytes: &'static [u8], open: Open) -> Option<Thin> {
        let (mut paths, mut at) = (&[][..], THIN_MAGIC.len());
        while let Some(header) = header(bytes, at) {
            let (name, size) = (header.name.trim_ascii_end(), decimal(&header.size)?);
            match name {
                b"/" | b"/SYM64/" => {}
                b"//" => paths = bytes.get(at + HEADER..)?.get(..size)?,
                _ => break,
            }
            at += HEADER + size.next_multiple_of(2);
        }
        Some(Thin { open, paths, first_member: at, mapped: RefCell::default() })
    }

    /// The name and bytes of the member that has this header.
    fn member(&self, header: &'static Header) -> Option<(&'static [u8], &'static [u8])> {
        let name = header.name.trim_ascii_end();
        let (name, offset) = match name.strip_prefix(b"/") {
            Some(numbers) => {
                // GNU ar may leave the slash of an earlier name at the end of the field.
                let mut numbers = numbers.split_str(" ").next()?.split_str(":").map(decimal);
                (self.paths.get(numbers.next()??..)?.lines().next()?, numbers.next())
            }
            None => (name, None),
        };
        let name = name.strip_suffix(b"/").unwrap_or(name);
        let bytes = (*self.mapped.borrow_mut().entry(name).or_insert_with(|| (self.open)(path(name))))?;
        let Some(offset) = offset else { return Some((name, bytes)) };
        // `ar` copies the paths out of a thin archive that it is given, so the inner one is never thin.
        let inner = Archive::parse_with(bytes, |_| None).filter(|inner| inner.thin.is_none())?;
        inner.member(MemberId(offset?)).map(|member| (member.name, member.bytes))
    }
}

impl Archive {
    /// `folder` is where the paths of a thin archive's members start from.
    pub fn parse(bytes: &'static [u8], folder: &Path) -> Option<Archive> {
        let folder = folder.to_owned();
        Archive::parse_with(bytes, move |member| mapping::map(&folder.join(member)).ok())
    }

    pub fn parse_with(
        bytes: &'static [u8],
        open: impl Fn(&Path) -> Option<&'static [u8]> + 'static,
    ) -> Option<Archive> {
        if !is_archive(bytes) {
            return None;
        }
        let file = ArchiveFile::parse(bytes).ok().filter(|file| file.symbols().is_ok())?;
        let thin = if file.is_thin() { Some(Thin::parse(bytes, Box::new(open))?) } else { None };
        Some(Archive { bytes, file, thin, index: OnceCell::new(), has_failed: Cell::new(false) })
    }

    /// Whether it has an index that GNU ld and gold read. They know none in the form that LLVM writes for BSD.
    pub fn has_index(&self) -> bool {
        let is_bsd = matches!(self.file.kind(), ArchiveKind::Bsd | ArchiveKind::Bsd64);
        let has_long_name = self.bytes[MAGIC.len()..].starts_with(b"#1/");
        matches!(self.file.symbols(), Ok(Some(_))) && !(is_bsd && has_long_name)
    }

    /// Whether a member that was asked for so far, or the index, could not be read. What such a member calls is
    /// missing from any account of the link.
    pub fn has_failed(&self) -> bool {
        self.has_failed.get()
    }

    pub fn member(&self, id: MemberId) -> Option<Member> {
        let found = self.read(id);
        if found.is_none() {
            self.has_failed.set(true);
        }
        found
    }

    fn read(&self, id: MemberId) -> Option<Member> {
        let found = match &self.thin {
            Some(thin) => header(self.bytes, id.0).and_then(|header| thin.member(header)),
            None => self.inside(id),
        };
        found.map(|(name, bytes)| Member { id, name, bytes })
    }

    fn inside(&self, id: MemberId) -> Option<(&'static [u8], &'static [u8])> {
        let member = self.file.member(ArchiveOffset(id.0 as u64)).ok()?;
        Some((member.name(), member.data(self.bytes).ok()?))
    }

    /// Where each member's header is. `None` stands for one that is damaged or cut short.
    fn ids(&self) -> Box<dyn Iterator<Item = Option<MemberId>> + '_> {
        let id = |header: &Header| MemberId(std::ptr::from_ref(header).addr() - self.bytes.as_ptr().addr());
        match &self.thin {
            Some(thin) => {
                let offsets = (thin.first_member..self.bytes.len()).step_by(HEADER);
                Box::new(offsets.map(move |at| header(self.bytes, at).map(id)))
            }
            None => {
                let whole = |member: &ArchiveMember<'static>| member.data(self.bytes).is_ok();
                Box::new(self.file.members().map(move |member| member.ok().filter(whole)?.header().map(id)))
            }
        }
    }

    pub fn members(&self) -> impl Iterator<Item = Member> {
        self.ids().filter_map(|id| {
            if id.is_none() {
                self.has_failed.set(true);
            }
            self.member(id?)
        })
    }

    /// Each member, or `None` for one that cannot be read. The link may not need that one, so this is no failure.
    pub fn survey(&self) -> impl Iterator<Item = Option<Member>> {
        self.ids().map(|id| self.read(id?))
    }

    /// Whether the file ends inside a member, or before one that its index names.
    pub fn is_truncated(&self) -> bool {
        self.ids().any(|id| id.is_none()) || self.index().values().any(|id| id.0 >= self.bytes.len())
    }

    /// The first member that defines each symbol. Without a symbol table the members are read, as lld and mold do.
    pub fn index(&self) -> &FxHashMap<&'static [u8], MemberId> {
        self.index.get_or_init(|| match self.file.symbols() {
            Ok(Some(entries)) => {
                let expected = entries.size_hint().0.min(1 << 16);
                let mut index = FxHashMap::with_capacity_and_hasher(expected, Default::default());
                for entry in entries {
                    let Ok(entry) = entry else {
                        self.has_failed.set(true);
                        break;
                    };
                    let id = MemberId(entry.offset().0 as usize);
                    index.entry(symbols::without_default_version(entry.name())).or_insert(id);
                }
                index
            }
            _ => self.index_of_members(),
        })
    }

    fn index_of_members(&self) -> FxHashMap<&'static [u8], MemberId> {
        let mut index = FxHashMap::default();
        for member in self.members() {
            for symbol in symbols::of_object(member.bytes).iter().filter(|symbol| symbol.is_defined()) {
                index.entry(symbol.name).or_insert(member.id);
            }
        }
        index
    }
}

/// An archive that holds one object, and no index. A long name is cut short.
pub fn of_one_object(name: &[u8], object: &[u8]) -> Vec<u8> {
    let name = takeover::strings::file_name(name);
    let mut name = [&name[..name.len().min(15)], b"/"].concat();
    name.resize(16, b' ');
    let rest = format!("{:<12}{:<6}{:<6}{:<8}{:<10}`\n", 0, 0, 0, 644, object.len());
    [&MAGIC[..], &name, rest.as_bytes(), object, &b"\n"[..object.len() % 2]].concat()
}
