from frontend.layout import page, table


def products_page(products):
    if not products:
        return page("Products", '<p class="empty">There are no products yet.</p>')
    rows = [(product.name, f"R$ {product.cents / 100:.2f}") for product in products]
    return page("Products", table("The catalogue", ("Name", "Price"), rows, numeric=("Price",)))
