"""What is sent to AWS or Kubernetes, whichever way it was declared."""
