"""What users store and set: settings, policies, suppression comments and baselines."""
