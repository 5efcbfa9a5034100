//! mimalloc keeps what is freed for reuse, which tensors and small values want. A whole file's buffer is needed once,
//! so it gets a mapping of its own, which grows without a copy and goes back to the kernel at once.

use std::alloc::{GlobalAlloc, Layout};
use std::ptr::null_mut;

use mimalloc::MiMalloc;

const LARGE: usize = 8 << 20;
const PAGE: usize = 4096;

pub struct Allocator;

fn is_large(size: usize, layout: Layout) -> bool {
    size >= LARGE && layout.align() <= PAGE
}

fn null_if_failed(address: *mut libc::c_void) -> *mut u8 {
    if address == libc::MAP_FAILED { null_mut() } else { address.cast() }
}

fn map(size: usize) -> *mut u8 {
    let access = libc::PROT_READ | libc::PROT_WRITE;
    let kind = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
    // SAFETY: the kernel chooses the address, and the advice changes no content.
    unsafe {
        let address = null_if_failed(libc::mmap(null_mut(), size, access, kind, -1, 0));
        if !address.is_null() {
            libc::madvise(address.cast(), size, libc::MADV_HUGEPAGE);
        }
        address
    }
}

// SAFETY: a block's layout alone decides who owns it, and callers give back the layout that they asked with. A new
// mapping is zeroed and aligned to a page.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if is_large(layout.size(), layout) { map(layout.size()) } else { unsafe { MiMalloc.alloc(layout) } }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        if is_large(layout.size(), layout) { map(layout.size()) } else { unsafe { MiMalloc.alloc_zeroed(layout) } }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        if is_large(layout.size(), layout) {
            unsafe { libc::munmap(block.cast(), layout.size()) };
        } else {
            unsafe { MiMalloc.dealloc(block, layout) }
        }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        match (is_large(layout.size(), layout), is_large(size, layout)) {
            (false, false) => unsafe { MiMalloc.realloc(block, layout, size) },
            (true, true) => {
                null_if_failed(unsafe { libc::mremap(block.cast(), layout.size(), size, libc::MREMAP_MAYMOVE) })
            }
            _ => unsafe {
                let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
                if !moved.is_null() {
                    moved.copy_from_nonoverlapping(block, size.min(layout.size()));
                    self.dealloc(block, layout);
                }
                moved
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_keeps_its_bytes_as_it_grows_into_a_mapping_and_shrinks_out_of_it() {
        let mut layout = Layout::from_size_align(64, 8).unwrap();
        // SAFETY: each call gives the layout that the block has, and only bytes within it are touched.
        unsafe {
            let mut block = Allocator.alloc(layout);
            for size in [LARGE - 1, LARGE, 3 * LARGE, LARGE + 1, 100] {
                let last = layout.size().min(size) - 1;
                block.write(7);
                block.add(last).write(9);
                block = Allocator.realloc(block, layout, size);
                layout = Layout::from_size_align(size, 8).unwrap();
                assert_eq!([block.read(), block.add(last).read()], [7, 9], "{size}");
            }
            Allocator.dealloc(block, layout);
        }
    }

    #[test]
    fn a_large_block_is_zeroed_and_aligned_and_an_impossible_one_is_null() {
        // SAFETY: as above.
        unsafe {
            for align in [8, PAGE, 64 * PAGE] {
                let layout = Layout::from_size_align(LARGE, align).unwrap();
                let block = Allocator.alloc_zeroed(layout);
                assert!(block.addr().is_multiple_of(align));
                assert!(std::slice::from_raw_parts(block, LARGE).iter().all(|&byte| byte == 0));
                block.write_bytes(1, LARGE);
                Allocator.dealloc(block, layout);
            }
            assert!(
                std::hint::black_box(Allocator.alloc(Layout::from_size_align(usize::MAX / 4, 8).unwrap())).is_null()
            );
        }
    }
}
