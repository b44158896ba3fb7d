import pytest

from bot.core.paths import is_design_system, is_source, is_test, is_ui

KINDS = {
    "test": """
        test_tax.py app/tax_test.py app/tests.py conftest.py tests/data/suppliers.csv
        src/tax.test.ts src/List.spec.tsx src/__tests__/list.js src/__snapshots__/list.snap
        test.js cypress/e2e/list.cy.ts tests/pages/list.html tests/theme.css tax_test.go
        pkg/testdata/input.go src/parser/tests.rs crates/tax/tests/cli.rs
        src/test/java/Helper.java src/androidTest/kotlin/Screen.kt lib/TaxIT.java
        spec/spec_helper.rb lib/tax_spec.rb Shop.Tests/Cart.cs src/CartTests.cs src/CartTest.php
    """,
    "source": """
        tax.py bot/analysis/testing.py contest.py src/latest.js attestation/sign.go src/lib.rs
        src/main/java/Contest.java src/main/java/AUDIT.java lib/inspect.rb src/lexer/tokens.ts
        migrations/001.sql app/config.py bot/docs/render.py app/views/suppliers.py
    """,
    "source ui": "src/List.tsx web/List.vue app/list.component.ts src/components/list.js",
    "ui": "templates/list.html templates/list.html.j2 static/site.scss app/views/list.html.erb",
    "design": """
        docs/design-system.md DESIGN_SYSTEM.md docs/design-system/buttons.mdx STYLEGUIDE.md
        web/tailwind.config.ts design/tokens.json colour.tokens.json design-tokens.yaml
    """,
    "ui design": "static/theme.css styles/_variables.scss",
    "source design": "src/theme.ts src/theme/colours.ts",
    "": """
        README.md pyproject.toml data/suppliers.json setup.py vite.config.ts .eslintrc.js
        docs/conf.py docs/index.html docs/design.md .specs/project/design-system.md
        node_modules/kit/tokens.json vendor/kit/style-guide.md Makefile
    """,
}
PREDICATES = {"test": is_test, "source": is_source, "ui": is_ui, "design": is_design_system}


@pytest.mark.parametrize("kinds", KINDS)
def test_each_path_is_of_just_its_own_kinds(kinds):
    found = {
        path: " ".join(kind for kind, holds in PREDICATES.items() if holds(path))
        for path in KINDS[kinds].split()
    }

    assert found == dict.fromkeys(found, kinds)
