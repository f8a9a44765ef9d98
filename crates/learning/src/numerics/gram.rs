use ndarray::{Array1, Array2, ArrayView1, ArrayView2};

/// The inner products `K = X Xᵀ` of a set of items, as something to multiply by.
pub struct Gram {
    items: Array2<f64>,
    /// Formed only where one product with it is cheaper than two with the items.
    products: Option<Array2<f64>>,
}

impl Gram {
    /// `items` has one row an item.
    pub fn new(items: Array2<f64>) -> Self {
        let products = (items.nrows() < 2 * items.ncols()).then(|| items.dot(&items.t()));
        Self { items, products }
    }

    pub fn items(&self) -> usize {
        self.items.nrows()
    }

    /// `rows · K`, in row-major order.
    pub fn multiply(&self, rows: ArrayView2<f64>) -> Array2<f64> {
        let product = match &self.products {
            Some(products) => rows.dot(products),
            None => rows.dot(&self.items).dot(&self.items.t()),
        };
        if product.is_standard_layout() {
            product
        } else {
            product.as_standard_layout().into_owned()
        }
    }

    /// The weight vector `Xᵀ α` that a combination of items stands for.
    pub fn weights(&self, coefficients: &[f64]) -> Array1<f64> {
        self.items.t().dot(&ArrayView1::from(coefficients))
    }
}
