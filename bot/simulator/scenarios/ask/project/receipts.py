"""Receipts, sent as soon as an order is paid."""

import logging

log = logging.getLogger(__name__)


def send_receipt(order, mailer):
    address = order.customer.email
    log.info("Receipt %s goes to %s", order.id, address)
    mailer.send(address, f"Thank you. Order {order.id} came to {order.total}.")
