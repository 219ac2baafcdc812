//! Matrix products in full precision, for the few places that need them.

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_tensor::NdTensorView;

thread_local!(static GEMM: GemmExecutor = GemmExecutor::new());

/// The right side of a product.
pub struct PackedFloats(PackedBMatrix<f32>);

impl PackedFloats {
    /// Row `i` is the `columns` values from `values[i * row_stride]` on.
    pub fn new(values: &[f32], rows: usize, columns: usize, row_stride: usize) -> Self {
        let matrix =
            NdTensorView::from_slice_with_strides([rows, columns], values, [row_stride, 1]);
        Self(GEMM.with(|gemm| gemm.prepack_b(matrix.expect("the rows lie within the values"))))
    }

    /// `out = left × self`
    pub fn multiply(&self, left: &[f32], out: &mut [f32]) {
        let left = NdTensorView::from_data([left.len() / self.0.rows(), self.0.rows()], left);
        let (a, b) = (GemmInputA::Unpacked(left), GemmInputB::Packed(&self.0));
        GEMM.with(|gemm| gemm.gemm(out, a, b, GemmOptions::default())).expect("the shapes agree");
    }
}

/// `left × right`, where the rows of `right` are `width` long.
pub fn multiply(left: &[f32], right: &[f32], width: usize) -> Vec<f32> {
    let depth = right.len() / width;
    let mut out = vec![0.0; left.len() / depth * width];
    PackedFloats::new(right, depth, width, width).multiply(left, &mut out);
    out
}

/// `left × rightᵀ`, where the rows of both are `width` long.
pub fn multiply_transposed(left: &[f32], right: &[f32], width: usize) -> Vec<f32> {
    let columns = right.len() / width;
    let right = NdTensorView::from_data([columns, width], right);
    let mut out = vec![0.0; left.len() / width * columns];
    PackedFloats(GEMM.with(|gemm| gemm.prepack_b(right.transposed()))).multiply(left, &mut out);
    out
}

/// One head of attention: `out = softmax(queries × keysᵀ) × values`. In each of the three, a row is
/// `width` long, and starts `stride` after the one before. The queries must be scaled already.
pub fn attend([queries, keys, values]: [&[f32]; 3], width: usize, stride: usize, out: &mut [f32]) {
    let rows = out.len() / width;
    let [queries, keys, values] = [queries, keys, values].map(|matrix| {
        NdTensorView::from_slice_with_strides([rows, width], matrix, [stride, 1])
            .expect("the rows lie within the values")
    });
    let multiply = |left: NdTensorView<f32, 2>, right: NdTensorView<f32, 2>, out: &mut [f32]| {
        let (a, b) = (GemmInputA::Unpacked(left), GemmInputB::Unpacked(right));
        GEMM.with(|gemm| gemm.gemm(out, a, b, GemmOptions::default())).expect("the shapes agree");
    };
    let mut scores = vec![0.0; rows * rows];
    multiply(queries, keys.transposed(), &mut scores);
    scores.chunks_exact_mut(rows).for_each(super::vector::softmax);
    multiply(NdTensorView::from_data([rows, rows], scores.as_slice()), values, out);
}
