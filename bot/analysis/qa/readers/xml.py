"""XML with no entities, which could expand without end or name a file of the host's."""

from xml.etree.ElementTree import Element, ParseError

from defusedxml.ElementTree import fromstring


def parse(report: bytes) -> Element:
    try:
        root: Element = fromstring(report)
    except (ParseError, LookupError) as error:  # the latter for an unknown encoding
        raise ValueError(f"not XML: {error}") from None
    return root
