echo "Free returns"
