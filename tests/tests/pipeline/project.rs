//! The small repository that most of these tests index.

use codewake_tests::TestRepo;

/// Three commits of two packages and a document.
pub fn small_project() -> TestRepo {
    let checkout = TestRepo::with_files(&[
        ("go.mod", "module example.com/shop\n"),
        (
            "cart/cart.go",
            "package cart\n\ntype Cart struct{}\n\nfunc (c *Cart) Total() int { return 1 }\n",
        ),
        (
            "cart/new.go",
            "package cart\n\nfunc New() *Cart { return &Cart{} }\n",
        ),
        (
            "main.go",
            "package main\n\nimport \"example.com/shop/cart\"\n\nfunc main() { cart.New().Total() }\n",
        ),
        ("README.md", "# Shop\n\nCall `cart.New`.\n"),
    ]);

    checkout.write(
        "cart/tax.go",
        "package cart\n\nfunc Tax() int { return New().Total() }\n",
    );
    checkout.commit("Add tax");
    checkout
        .edit("cart/cart.go", "return 1", "return Tax()")
        .commit("Charge tax");
    checkout
}

/// One more commit for [`small_project`], with every kind of change to a file.
pub fn rearrange(checkout: &TestRepo) {
    checkout
        .rename("README.md", "docs/shop.md")
        .remove("cart/tax.go")
        .edit("cart/cart.go", "Tax()", "fee")
        .write("cart/fee.go", "package cart\n\nconst fee = 2\n")
        .commit("Charge a fee");
}
