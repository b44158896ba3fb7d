import unittest

import invoice


class InvoiceTest(unittest.TestCase):
    def test_total(self):
        self.assertEqual(invoice.total([(250, 2), (100, 1)]), 600)

    def test_display(self):
        self.assertEqual(invoice.display(605), "$6.05")
