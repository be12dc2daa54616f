//! The container of CUDA's device code in a host object. NVIDIA does not document it: this is what nvcc 11.2, 12.2 and
//! 13.2 write, and it is read only to explain.

use scroll::{LE, Pread};

const MAGIC: u32 = 0xba55_ed50;
const HEADER: usize = 16;
const PTX: u16 = 1;

/// One build of the code.
#[derive(Clone, Copy)]
pub struct Image {
    /// 80, for sm_80.
    pub architecture: u32,
    is_ptx: bool,
}

impl Image {
    /// PTX serves each later processor, and machine code the later ones of its own generation.
    pub fn serves(self, architecture: u32) -> bool {
        self.architecture <= architecture && (self.is_ptx || self.architecture / 10 == architecture / 10)
    }
}

pub fn images(section: &[u8]) -> Vec<Image> {
    let mut at = HEADER;
    let next = || {
        let entry = section.get(at..)?;
        let image =
            Image { architecture: entry.pread_with(28, LE).ok()?, is_ptx: entry.pread_with(0, LE).ok() == Some(PTX) };
        let header: u32 = entry.pread_with(4, LE).ok().filter(|size| *size >= 32)?;
        let payload = usize::try_from(entry.pread_with::<u64>(8, LE).ok()?).ok()?;
        at = at.checked_add(header as usize)?.checked_add(payload)?;
        Some(image)
    };
    if section.pread_with(0, LE).ok() == Some(MAGIC) { std::iter::from_fn(next).collect() } else { Vec::new() }
}
