//! A slice that is either in memory or part of a mapped file, and equally quick to read.
#![allow(unsafe_code)]

use std::ops::{Deref, Range};
use std::sync::Arc;

use bytemuck::Pod;

use crate::files::Mapped;

pub struct Array<T: 'static> {
    /// Borrowed from `_owner`, and never lent for longer than `self`.
    items: &'static [T],
    _owner: Arc<dyn Send + Sync>,
}

impl<T: Pod + Send + Sync> Array<T> {
    /// `None` if those bytes are not in the file, or are not whole, aligned items.
    pub fn mapped(file: &Arc<Mapped>, bytes: Range<usize>) -> Option<Self> {
        let items: *const [T] = bytemuck::try_cast_slice(file.bytes().get(bytes)?).ok()?;
        // SAFETY: the map stays in place and unchanged for as long as `_owner` holds it.
        Some(Self { items: unsafe { &*items }, _owner: file.clone() })
    }
}

impl<T: Send + Sync> From<Vec<T>> for Array<T> {
    fn from(items: Vec<T>) -> Self {
        let owner = Arc::new(items);
        // SAFETY: nothing else can reach the vector, so it is unchanged until `_owner` drops it.
        Self { items: unsafe { &*std::ptr::from_ref(owner.as_slice()) }, _owner: owner }
    }
}

impl<T> Array<T> {
    /// Starts an item on its way from memory, where the processor can be asked to.
    #[inline]
    #[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
    pub fn prefetch(&self, index: usize) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: every x86-64 has the instruction, and no address makes it fault.
        unsafe {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            _mm_prefetch::<_MM_HINT_T0>(self.items.as_ptr().wrapping_add(index).cast());
        }
    }
}

impl<T> Deref for Array<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        self.items
    }
}
