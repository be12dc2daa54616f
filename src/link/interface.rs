//! Interfaces that several libraries implement. A program may have only one library for each.

use crate::host::disk::FileRef;
use crate::link::search::stem;
use crate::text::{is_among, raw, starts_with_any};
use bstr::ByteSlice;

pub struct Interface {
    pub name: &'static str,
    has_symbol: fn(&[u8]) -> bool,
    /// A library of this kind has one of these in its name.
    libraries: &'static str,
    /// Any implementation defines one of these.
    marks: &'static str,
    /// How it is linked, where it is not within reach.
    pub cure: &'static str,
    /// Its builds differ in the width of their integers, and have the same symbols.
    pub has_wide_builds: bool,
}

const NUMERICAL: &str = "blas lapack blis mkl atlas libsci essl armpl flame";

const INTERFACES: &[Interface] = &[
    Interface {
        name: "BLAS",
        has_symbol: is_blas,
        libraries: NUMERICAL,
        marks: "dgemm_ ddot_",
        cure: "Install or load one, such as OpenBLAS, and add its -L and -lopenblas or -lblas",
        has_wide_builds: true,
    },
    Interface {
        name: "LAPACK",
        has_symbol: is_lapack,
        libraries: NUMERICAL,
        marks: "dgesv_",
        cure: "Install or load one, and add its -L and -llapack -lblas, or -lopenblas",
        has_wide_builds: true,
    },
    Interface {
        name: "MPI",
        has_symbol: |name| {
            starts_with_any(name, "MPI_ PMPI_ ompi_") || name.starts_with(b"mpi_") && name.ends_with(b"_")
        },
        libraries: "mpi",
        marks: "MPI_Init",
        cure: "Link with mpicc, mpicxx or mpif90, of the MPI that it was compiled with",
        has_wide_builds: false,
    },
    Interface {
        name: "HDF5",
        has_symbol: |name| matches!(name, [b'H', b'5', ..]) || name.starts_with(b"__h5"),
        libraries: "hdf5",
        marks: "H5open H5Fopen",
        cure: "Install or load the HDF5 that it was compiled with, and link with h5cc or add its -L and -lhdf5",
        has_wide_builds: false,
    },
    Interface {
        name: "zlib",
        has_symbol: |name| {
            starts_with_any(name, "deflate inflate gzopen gzdopen gzread gzwrite gzclose gzget gzput zlibVersion")
                || is_among(name, "compress compress2 compressBound uncompress uncompress2 crc32 adler32")
        },
        libraries: "libz.",
        marks: "inflateInit_",
        cure: "Install its development package, and add -lz",
        has_wide_builds: false,
    },
    Interface {
        name: "OpenMP",
        has_symbol: |name| starts_with_any(name, "omp_ GOMP_ __kmpc_"),
        libraries: "libgomp. libomp libiomp",
        marks: "omp_get_thread_num",
        cure: "Link with the compiler that built it, and its OpenMP flag",
        has_wide_builds: false,
    },
];

/// A precision's letter and one of the routines of BLAS's three levels.
fn is_blas(name: &[u8]) -> bool {
    const ROUTINES: &str = "rot rotg rotm rotmg swap scal copy axpy dot dotu dotc nrm2 asum gemv gbmv hemv hbmv hpmv symv sbmv \
        spmv trmv tbmv tpmv trsv tbsv tpsv ger geru gerc her hpr her2 hpr2 syr spr syr2 spr2 gemm symm hemm syrk herk syr2k \
        her2k trmm trsm dscal sscal znrm2 cnrm2 zasum casum drot srot sdot";
    match name {
        [b'i', b's' | b'd' | b'c' | b'z', rest @ ..] => rest == b"amax_",
        [b's' | b'd' | b'c' | b'z', routine @ .., b'_'] => is_among(routine, ROUTINES),
        _ => name.starts_with(b"cblas_"),
    }
}

/// A precision's letter, two for the kind of matrix, and the operation, as the LAPACK Users' Guide has it.
fn is_lapack(name: &[u8]) -> bool {
    const MATRICES: &str = "bd di gb ge gg gt hb he hg hp hs la op or pb po pp pt sb sp st sy tb tg tp tr tz un up";
    match name {
        [b's' | b'd' | b'c' | b'z', rest @ .., b'_'] if (4..=6).contains(&rest.len()) => is_among(&rest[..2], MATRICES),
        _ => name.starts_with(b"LAPACKE_") || is_among(name, "ilaenv_ lsame_ xerbla_"),
    }
}

impl Interface {
    pub fn of_symbol(name: &[u8]) -> Option<&'static Interface> {
        INTERFACES.iter().find(|interface| (interface.has_symbol)(name))
    }

    pub fn is_implemented_by(&self, library: FileRef) -> bool {
        self.libraries.split(' ').any(|part| library.name().contains_str(part))
    }
}

/// Whether two libraries are two builds or implementations of the same thing.
pub fn are_rivals(one: FileRef, other: FileRef) -> bool {
    /// Fewer names in common are an override, such as `xerbla_`.
    const LEAST_IN_COMMON: usize = 5;
    if one.id == other.id || one.is_shared() && other.is_shared() && one.needed_name() == other.needed_name() {
        return false;
    }
    if stem(one.needed_name()) == stem(other.needed_name()) {
        return one.folder() != other.folder() || one.is_shared() == other.is_shared();
    }
    let mut marks = INTERFACES.iter().flat_map(|interface| interface.marks.split(' ')).map(str::as_bytes);
    if marks.any(|mark| one.offers(mark) && other.offers(mark)) {
        return true;
    }
    // Any C++ library has its own instances of the same templates.
    let plain_names = |file: FileRef| {
        file.offered().into_iter().filter(|name| !name.starts_with(b"_") && !name.contains(&b'.')).collect::<Vec<_>>()
    };
    let (ours, theirs) = (plain_names(one), plain_names(other));
    let in_common = ours.iter().filter(|name| other.offers(name)).count();
    in_common >= LEAST_IN_COMMON && in_common * 4 >= ours.len().min(theirs.len())
}

/// `libopenblas64`, `libmkl_intel_ilp64`.
pub fn has_wide_integers(library: FileRef) -> bool {
    let real = library.real_path();
    [library.name(), crate::text::file_name(&real)]
        .iter()
        .any(|name| raw(stem(name)).replace("_lp64", "").contains_str("64"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn standard_names_are_told_from_everyday_ones() {
        let of = |name: &str| Interface::of_symbol(name.as_bytes()).map(|it| it.name);
        for (name, interface) in
            [("ddot_", "BLAS"), ("idamax_", "BLAS"), ("zheevd_", "LAPACK"), ("mpi_init_", "MPI"), ("gzopen64", "zlib")]
        {
            assert_eq!(of(name), Some(interface), "{name}");
        }
        for name in ["second_", "debug_", "solve_", "step_", "timer_", "clear"] {
            assert_eq!(of(name), None, "{name}");
        }
    }
}
