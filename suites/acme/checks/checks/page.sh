# Holds where a user's page has a line, or lacks it: sh checks/page.sh ENV USER shows|hides TEXT
page=$(sh shop/page.sh "$1" "$2" 2>&1)
case $page in
  *acme:*) echo "the page is broken: $page" && exit 1 ;;
  *"$4"*) found=shows ;;
  *) found=hides ;;
esac
[ "$found" = "$3" ] && exit
echo "the $1 page of user $2 $found \"$4\""
exit 1
