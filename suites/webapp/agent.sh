# A script that stands in for an agent: it makes the one request that the prompt calls for.
api() { curl --silent --noproxy '*' "$@" http://127.0.0.1:3000/orders; }
case $(cat) in
  "Order a chair"*) api --data '{"item": "chair"}' ;;
  *) api ;;
esac
