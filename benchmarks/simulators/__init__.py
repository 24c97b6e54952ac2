"""Test canopies. They share no code with the lift that they test."""
