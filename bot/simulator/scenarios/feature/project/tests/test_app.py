import json
import unittest

from app import respond
from backend.database import connect


class ProductRoutesTest(unittest.TestCase):
    def setUp(self):
        self.database = connect()
        self.addCleanup(self.database.close)

    def add(self, **form):
        return respond(self.database, "POST", "/api/products", json.dumps(form))[0]

    def test_an_added_product_is_listed(self):
        self.assertEqual(self.add(name="Paper", cents=2590), "201 Created")
        self.assertIn("R$ 25.90", respond(self.database, "GET", "/products")[2])

    def test_a_repeated_name_is_refused(self):
        self.add(name="Paper", cents=1)
        self.assertEqual(self.add(name="Paper", cents=2), "409 Conflict")

    def test_a_product_needs_a_name(self):
        self.assertEqual(self.add(cents=1), "422 Unprocessable Content")
