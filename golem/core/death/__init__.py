"""Thanatopsis: acceptance, settlement, reflection, legacy."""
