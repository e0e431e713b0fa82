package apitest

import (
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"reflect"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"
)

const (
	modulePath = "github.com/smoothcut/smoothcut/"
	// mutationTimeout ends a call that an extreme but valid option makes long.
	mutationTimeout = 60 * time.Millisecond
	// maxFieldDepth reaches the labels of a partition within an options struct.
	maxFieldDepth = 2
)

// getName returns a name such as "graph.Partition.Sizes".
func (c call) getName() string {
	name := runtime.FuncForPC(reflect.ValueOf(c.function).Pointer()).Name()
	return strings.NewReplacer(modulePath, "", "(*", "", ")", "").Replace(name)
}

// newArguments returns fresh valid arguments: each is the next unused one of
// c.arguments if its type fits, and otherwise the default for its type.
func (c call) newArguments(ctx context.Context) []reflect.Value {
	functionType := reflect.TypeOf(c.function)
	arguments, given := make([]reflect.Value, functionType.NumIn()), c.arguments
	for index := range arguments {
		parameterType := functionType.In(index)
		arguments[index] = reflect.New(parameterType).Elem()
		switch {
		case parameterType == reflect.TypeFor[context.Context]():
			arguments[index].Set(reflect.ValueOf(ctx))
		case len(given) > 0 && reflect.TypeOf(given[0]).AssignableTo(parameterType):
			arguments[index].Set(reflect.ValueOf(given[0]))
			given = given[1:]
		case len(given) > 0 && isFactoryOf(given[0], parameterType):
			arguments[index].Set(reflect.ValueOf(given[0]).Call(nil)[0])
			given = given[1:]
		default:
			if factory := slices.IndexFunc(defaultFactories, func(f any) bool { return reflect.TypeOf(f).Out(0) == parameterType }); factory >= 0 {
				arguments[index].Set(reflect.ValueOf(defaultFactories[factory]).Call(nil)[0])
			}
		}
	}
	return arguments
}

func isFactoryOf(value any, resultType reflect.Type) bool {
	valueType := reflect.TypeOf(value)
	return valueType.Kind() == reflect.Func && valueType.NumIn() == 0 && valueType.NumOut() == 1 && valueType.Out(0).AssignableTo(resultType)
}

var errPanic = errors.New("panic")

// invoke returns the function's error result, if it has one, or errPanic.
func (c call) invoke(arguments []reflect.Value) (hasErrorResult bool, err error) {
	defer func() {
		if reason := recover(); reason != nil {
			_, stack, _ := strings.Cut(string(debug.Stack()), "\npanic(")
			_, frame, _ := strings.Cut(stack, modulePath)
			err = fmt.Errorf("%w: %v, in %s", errPanic, reason, strings.Join(strings.SplitN(frame, "\n", 3)[:2], ""))
		}
	}()
	function := reflect.ValueOf(c.function)
	callFunction := function.Call
	if function.Type().IsVariadic() {
		callFunction = function.CallSlice
	}
	for _, result := range callFunction(arguments) {
		if result.Type() == reflect.TypeFor[error]() {
			err, _ = result.Interface().(error)
			return true, err
		}
	}
	return false, nil
}

// TestBadData replaces one argument or field at a time. No call may panic, and one
// with an error result must return an error for invalid data.
func TestBadData(t *testing.T) {
	for _, c := range calls {
		t.Run(c.getName(), func(t *testing.T) {
			t.Parallel()
			if _, err := c.invoke(c.newArguments(t.Context())); err != nil {
				t.Fatalf("the valid arguments gave %v", err)
			}
			isMethod := strings.Count(c.getName(), ".") == 2
			for index, valid := range c.newArguments(t.Context()) {
				if valid.Type() == reflect.TypeFor[context.Context]() {
					continue
				}
				for _, m := range listMutations(valid, maxFieldDepth) {
					if isMethod && index == 0 && m.value.Kind() == reflect.Pointer && m.value.IsNil() {
						continue // A nil receiver is not data.
					}
					c.checkMutation(t, index, m)
				}
			}
		})
	}
}

func (c call) checkMutation(t *testing.T, index int, m mutation) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), mutationTimeout)
	defer cancel()
	arguments := c.newArguments(ctx)
	arguments[index] = m.value
	description := fmt.Sprintf("%s{%s}", m.value.Type(), m.name)
	if testing.Verbose() {
		t.Log(description) // names the call that crashes the process
	}
	hasErrorResult, err := c.invoke(arguments)
	isAccepted := slices.ContainsFunc(c.accepted, func(text string) bool { return strings.Contains(description, text) })
	switch {
	case errors.Is(err, errPanic):
		t.Errorf("argument %d, %s: %v", index, description, err)
	case hasErrorResult && err == nil && m.isInvalid && !isAccepted:
		t.Errorf("argument %d, %s: expected an error", index, description)
	}
}

func TestTableHasEveryExportedFunction(t *testing.T) {
	isListed := map[string]bool{}
	for _, c := range calls {
		isListed[c.getName()] = true
	}
	const root = "../.."
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != root && (entry.Name() == "internal" || entry.Name() == "testdata" || entry.Name() == "work" || entry.Name()[0] == '.'):
			return fs.SkipDir
		case filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil || file.Name.Name == "main" {
			return err
		}
		directory := strings.TrimPrefix(filepath.ToSlash(filepath.Dir(path)), root+"/")
		for _, name := range listExportedFunctions(file) {
			if !isListed[directory+"."+name] {
				t.Errorf("%s.%s is missing from the table in calls_test.go", directory, name)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

// listExportedFunctions returns names such as "New" and "Graph.Contract".
func listExportedFunctions(file *ast.File) (names []string) {
	for _, declaration := range file.Decls {
		function, ok := declaration.(*ast.FuncDecl)
		if !ok || !function.Name.IsExported() {
			continue
		}
		if function.Recv == nil {
			names = append(names, function.Name.Name)
			continue
		}
		receiver := function.Recv.List[0].Type
		if pointer, ok := receiver.(*ast.StarExpr); ok {
			receiver = pointer.X
		}
		if typeName, ok := receiver.(*ast.Ident); ok && typeName.IsExported() {
			names = append(names, typeName.Name+"."+function.Name.Name)
		}
	}
	return names
}
