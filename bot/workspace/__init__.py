"""Git repositories, work trees and the sandbox."""
