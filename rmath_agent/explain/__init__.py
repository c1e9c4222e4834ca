"""Why a verdict holds: proofs, help for puzzle setters and the paper's trace. No model writes any of it."""
