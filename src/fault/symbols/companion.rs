//! A part of a well-known package that is a library of its own, or a build of its own, and is not within reach. The
//! package's main library is often on the line, so its user thinks it linked.

use crate::fault::Fault;
use crate::link::analysis::{LinkAnalysis, UndefinedSymbol};
use crate::text::starts_with_any;
use bstr::ByteSlice;

/// How the symbols start, the library, and what it is.
const COMPANIONS: &[(&str, &str, &str)] = &[
    ("cblas_", "cblas", "the C interface of BLAS, which OpenBLAS has too"),
    ("LAPACKE_", "lapacke", "the C interface of LAPACK"),
    ("blacs_ Cblacs_ descinit_ numroc_ pdgemm_ pzgemm_", "scalapack", "ScaLAPACK, built for this MPI"),
    ("__netcdf_MOD_ nf_", "netcdff", "netCDF's Fortran library, built by this compiler"),
    ("fftw_mpi_", "fftw3_mpi", "FFTW's part for MPI"),
    ("fftw_init_threads fftw_plan_with_nthreads dfftw_init_threads", "fftw3_threads", "FFTW's part for threads"),
    ("fftwf_ sfftw_", "fftw3f", "FFTW in single precision"),
    ("fftwl_", "fftw3l", "FFTW in long double precision"),
    ("__h5", "hdf5_fortran", "HDF5's Fortran library, built by this compiler"),
    ("_ZN2H5 _ZNK2H5", "hdf5_cpp", "HDF5's C++ library"),
    ("H5LT H5DS H5TB", "hdf5_hl", "HDF5's high-level library"),
];

pub fn check(analysis: &LinkAnalysis, need: &UndefinedSymbol) -> Option<Fault> {
    let wants = analysis.wants(need);
    if need.name.starts_with(b"H5P") && need.name.contains_str("_mpio") {
        let cure = "Link the parallel build whose headers it was compiled with, as h5pcc does";
        return Some(Fault::new("libhdf5", format!("{wants}, which only a parallel HDF5 has"), cure));
    }
    let (_, name, what) = COMPANIONS.iter().find(|(starts, ..)| starts_with_any(need.name, starts))?;
    let stem = format!("lib{name}");
    // One that is on the line and lacks the symbol is of another release.
    if analysis.users_libraries().any(|library| library.name().starts_with_str(&stem)) {
        return None;
    }
    let cure = format!("Install or load it, and add -l{name}, with -L and -Wl,-rpath for its folder");
    Some(Fault::new(stem, format!("{wants} from {what}. No such library that fits this link is within reach"), cure))
}
